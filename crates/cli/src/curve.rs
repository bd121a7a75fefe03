//! `bineval curve`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bineval_engine::inputs;
use bineval_model::request::values;
use bineval_model::{CurveKind, Request};
use bineval_outputs::OutputFiles;
use bineval_render::output::Format;
use clap::Args;

use crate::choices::{CURVE_KINDS, FORMATS, one_of};
use crate::flags::{Input, Points, Resources, Scores};
use crate::progress::Bar;
use crate::steps;

const EXAMPLES: &str = "Examples:
  bineval curve roc predictions.parquet --label y --score s > roc.csv
  bineval curve pr predictions.parquet --label y --score old --score new --points all
  bineval curve calibration predictions.parquet --label y --score s --by country --format table";

/// The points of a ROC, precision-recall, DET, gains or calibration curve
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("threshold", |flag| flag.help(Points::THRESHOLD_FOR_STATE)))]
#[command(mut_arg("beta", |flag| flag.hide(true)))]
pub(crate) struct Curve {
    #[arg(value_parser = one_of(CURVE_KINDS))]
    kind: CurveKind,
    #[command(flatten)]
    scores: Scores,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    metrics: Points,
    /// At most this many points of each curve, all of them true ones
    #[arg(long, value_name = "N|all", default_value = "1000", help_heading = "Output")]
    #[arg(value_parser = parse_most_points)]
    points: MostPoints,
    #[arg(long, value_parser = one_of(FORMATS), default_value = "csv", help_heading = "Output")]
    format: Format,
    /// Also draw the curves
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Also write the curves to a .json, .csv, .md or .svg file; repeats
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    resources: Resources,
}

/// `None` stands for all of them.
#[derive(Clone, Copy)]
struct MostPoints(Option<usize>);

fn parse_most_points(text: &str) -> Result<MostPoints, String> {
    match text {
        "all" => Ok(MostPoints(None)),
        _ => values::parse_small_count(text)
            .map(Some)
            .map(MostPoints)
            .map_err(|expected| expected + ", or all"),
    }
}

impl Curve {
    pub(crate) fn run(self) -> Result<()> {
        let extension = self.plot.as_deref().and_then(|path| path.extension());
        ensure!(
            extension.is_none_or(|extension| extension.eq_ignore_ascii_case("svg")),
            "--plot writes SVG, so name a .svg file"
        );
        let mut request = Request::default();
        let input = self.input.fill(&mut request);
        self.scores.fill(&mut request);
        self.metrics.fill(&mut request);
        self.resources.fill(&mut request);

        let files = OutputFiles::begin(&self.output, self.plot.as_deref(), input.paths(), &mut request)?;
        let report =
            inputs::trace_curves(&input, request.clone(), self.kind, self.points.0, &Bar::context())?;
        steps::conclude(steps::receive(report), files, self.format, &request)
    }
}
