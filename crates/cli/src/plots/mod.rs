//! Pictures of results: the page of `--html` and the SVG of `curve --plot`.
//!
//! Users' text reaches them through `words::shortened`, and is escaped by the template or by plotters.
//! Every number is worked out and formatted here, so the page's script only shows and sorts.

mod axis;
mod cells;
mod chart;
mod curves;
mod figures;
mod file;
mod page;
mod scores;
mod slices;
mod slider;
mod svg;
mod words;

pub(crate) use file::PlotFile;
pub(crate) use page::{compare_page, eval_page};
pub(crate) use svg::curve_svg;
