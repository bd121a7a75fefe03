//! `bineval curve`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bineval::CurveKind;
use clap::{Args, ValueEnum};

use crate::flags::{Input, Points, Resources, Scores};
use crate::output::Format;
use crate::plots::curve_svg;
use crate::{parse, steps};

const EXAMPLES: &str = "Examples:
  bineval curve roc predictions.parquet --label y --score s > roc.csv
  bineval curve pr predictions.parquet --label y --score old --score new --points all
  bineval curve calibration predictions.parquet --label y --score s --by country --format table";

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// True positive rate against false positive rate
    Roc,
    /// Precision against recall
    Pr,
    /// False negative rate against false positive rate
    Det,
    /// Recall and lift against the share of rows flagged
    Gains,
    /// Observed against predicted rate, in 20 bins of equal weight
    Calibration,
}

/// The points of a ROC, precision-recall, DET, gains or calibration curve
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("threshold", |flag| flag.help(Points::THRESHOLD_FOR_STATE)))]
#[command(mut_arg("beta", |flag| flag.hide(true)))]
pub(crate) struct Curve {
    #[arg(value_enum)]
    kind: Kind,
    #[command(flatten)]
    scores: Scores,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    metrics: Points,
    /// At most this many points of each curve, all of them true ones
    #[arg(long, value_name = "N|all", default_value = "1000", help_heading = "Output")]
    #[arg(value_parser = parse::most_points)]
    points: parse::MostPoints,
    #[arg(long, value_enum, default_value = "csv", help_heading = "Output")]
    format: Format,
    /// Also draw the curves
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    resources: Resources,
}

impl Curve {
    pub(crate) fn run(&self) -> Result<()> {
        let kind = match self.kind {
            Kind::Roc => CurveKind::Roc,
            Kind::Pr => CurveKind::Pr,
            Kind::Det => CurveKind::Det,
            Kind::Gains => CurveKind::Gains,
            Kind::Calibration => CurveKind::Calibration,
        };
        let extension = self.plot.as_deref().and_then(|path| path.extension());
        ensure!(
            extension.is_none_or(|extension| extension.eq_ignore_ascii_case("svg")),
            "--plot writes SVG, so name a .svg file"
        );
        let options = self.metrics.apply(self.resources.options());
        let files = self.scores.files(&self.input);
        let read = || steps::read(files, |files| bineval::trace_curves(files, &options, kind, self.points.0));
        let (plot, state) = (self.plot.as_deref(), self.scores.state_path());
        let report = steps::read_and_draw(plot, &self.input.inputs, state, read, curve_svg)?;
        steps::conclude(&report, self.format, self.scores.saves_state())
    }
}
