//! The curves of a page as pictures that each stand alone, for a notebook.

use anyhow::Result;
use bineval_model::Report;

use super::figures::{Overlays, Plotted};
use super::outline::{Outline, Sided};
use super::{curves, svg_layout, words};

/// SVG documents, or none if the points to plot were not kept.
pub(crate) fn pictures<T: Sided>(report: &Report<T>) -> Result<Vec<String>> {
    let Some(outline) = Outline::new(report) else { return Ok(Vec::new()) };
    let plotted = Plotted::all(&outline);
    if plotted.is_empty() {
        return Ok(Vec::new());
    }
    let remarks = Vec::from_iter(words::only_first(plotted.len(), outline.models.len(), "scores are drawn"));
    let overlays = Overlays::new(report, &plotted);
    let pictures = overlays.charts().map(|(kind, chart)| {
        let legend = Vec::from_iter(chart.legend.iter().map(|(pen, name)| (Some(*pen), name.clone())));
        svg_layout::draw(curves::title(kind), &remarks, std::slice::from_ref(chart), &legend)
    });
    pictures.collect()
}
