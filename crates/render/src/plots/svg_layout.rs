//! Where the parts of a picture go: a title, remarks, the charts side by side, and a legend under them.

use anyhow::Result;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use super::chart::{self, Area, Chart, Pen, Stroke, ZOOM, font};

const PADDING: i32 = 16;
const CHART_SIZE: (i32, i32) = (500, 474);
const ROW: i32 = 20;
const SWATCH: i32 = 30;
/// Where the swatches of the legend start, and where its text does.
const LEGEND_LEFT: i32 = PADDING + 24;
const LEGEND_TEXT: i32 = LEGEND_LEFT + SWATCH + 8;
/// The sizes of text, in pixels.
const TITLE: f64 = 17.0;
const REMARK: f64 = 12.0;
const LEGEND: f64 = 12.5;

/// A row without a pen goes on from the one above.
type LegendRow = (Option<Pen>, String);

/// Breaks an entry after its colons, where one row would be wider than this many charts.
pub(super) fn legend_rows(pen: Pen, text: &str, charts: usize) -> Result<Vec<LegendRow>> {
    let room = PADDING + CHART_SIZE.0 * i32::try_from(charts)? - LEGEND_TEXT;
    let rows = wrapped(text.split(": "), ": ", LEGEND, room).into_iter().enumerate();
    Ok(rows.map(|(row, (text, _))| ((row == 0).then_some(pen), text)).collect())
}

pub(super) fn draw(
    title: &str,
    remarks: &[String],
    charts: &[Chart],
    legend: &[LegendRow],
) -> Result<String> {
    let widest = legend.iter().map(|(_, name)| text_width(name, LEGEND)).max().unwrap_or(0);
    let width = (PADDING + CHART_SIZE.0 * i32::try_from(charts.len())?).max(LEGEND_TEXT + widest);
    let title = wrapped(title.split(' '), " ", TITLE, width - PADDING);
    let remarks = wrapped(remarks.iter().map(String::as_str), "; ", REMARK, width - PADDING);
    let heading = Vec::from_iter(title.into_iter().chain(remarks));
    let chart_top = PADDING + ROW * i32::try_from(heading.len())? + 4;
    let legend_top = chart_top + CHART_SIZE.1;
    chart::picture(width + PADDING, legend_top + ROW * i32::try_from(legend.len())? + PADDING, |area| {
        for ((text, pixels), row) in heading.iter().zip(0..) {
            write(area, text, *pixels, (PADDING, PADDING + ROW * row + ROW / 2))?;
        }
        for (chart, index) in charts.iter().zip(0..) {
            let corner = zoomed((PADDING + index * CHART_SIZE.0, chart_top));
            chart.draw(&area.clone().shrink(corner, zoomed(CHART_SIZE)))?;
        }
        for ((pen, name), row) in legend.iter().zip(1..) {
            let y = legend_top + row * ROW;
            if let Some(pen) = pen {
                let is_one_mark = matches!(pen.stroke, Stroke::Squares | Stroke::Rings);
                let swatch = if is_one_mark { &[SWATCH / 2][..] } else { &[0, SWATCH] };
                pen.draw(area, swatch.iter().map(|x| zoomed((LEGEND_LEFT + x, y))).collect())?;
            }
            write(area, name, LEGEND, (LEGEND_TEXT, y))?;
        }
        Ok(())
    })
}

/// No font is at hand to measure text by, so this errs on the wide side.
#[expect(clippy::cast_possible_truncation, reason = "texts are shortened")]
fn text_width(text: &str, pixels: f64) -> i32 {
    let broad =
        text.chars().filter(|letter| letter.is_uppercase() || matches!(letter, 'm' | 'w' | '…')).count();
    ((text.width() as f64 * 0.58 + broad as f64 * 0.35) * pixels) as i32
}

/// Lines that fit `width`, each with its size. A part is broken only if it is too long for any line.
fn wrapped<'a>(
    parts: impl Iterator<Item = &'a str>,
    joint: &str,
    pixels: f64,
    width: i32,
) -> Vec<(String, f64)> {
    let fits = |text: &str| text_width(text, pixels) <= width;
    let mut lines = Vec::new();
    let mut line = String::new();
    for part in parts {
        if !line.is_empty() {
            line += joint;
            if !fits(&format!("{line}{part}")) {
                lines.push(std::mem::take(&mut line));
            }
        }
        for letter in part.chars() {
            if !fits(&format!("{line}{letter}")) {
                lines.push(std::mem::take(&mut line));
            }
            line.push(letter);
        }
    }
    lines.into_iter().chain([line]).map(|line| (line, pixels)).collect()
}

fn zoomed((x, y): (i32, i32)) -> (i32, i32) {
    (x * ZOOM, y * ZOOM)
}

fn write(area: &Area, text: &str, pixels: f64, at: (i32, i32)) -> Result<()> {
    Ok(area.draw_text(text, &font(pixels).pos(Pos::new(HPos::Left, VPos::Center)), zoomed(at))?)
}
