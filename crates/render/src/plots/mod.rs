//! Pictures of results: the HTML page of a report, and the SVG of curves.
//!
//! Users' text reaches them through `words::shortened`, and is escaped by the template or by plotters.
//! Every number is worked out and formatted here, so the page's script only shows and sorts.

mod axis;
mod cells;
mod chart;
mod curves;
mod differences;
mod figures;
mod page;
mod scores;
mod slices;
mod slider;
mod svg;
mod words;

pub use page::{compare_page, eval_page};
pub use svg::curve_svg;
