//! Pictures of results: the HTML page of a report, and the SVG of curves.
//!
//! Users' text reaches them through `words::shortened`, and is escaped by the template or by plotters.
//! Every number is worked out and formatted here, so the page's script only shows, finds and sorts.
//! Every list has a limit, and says how much it leaves out.

mod axis;
mod cells;
mod chart;
mod curves;
mod cut_offs;
mod differences;
mod figures;
mod findings_page;
mod gates;
mod head;
mod outline;
mod page;
mod periods;
mod pictures;
mod point_tables;
mod scores;
mod slice_columns;
mod slices;
mod slider;
mod svg;
mod svg_layout;
mod trends;
mod words;

pub(crate) use findings_page::write_findings_page;
pub use page::{compare_page, eval_page};
pub(crate) use pictures::pictures;
pub use svg::curve_svg;
