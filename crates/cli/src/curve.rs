//! `bineval curve`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bineval_engine::inputs;
use bineval_model::request::values;
use bineval_model::{Cancellation, CurveKind, Report, Request};
use bineval_outputs::OutputFiles;
use bineval_render::files::FileFormat;
use bineval_render::output::{Format, Printable, numbers, printable};
use clap::Args;

use crate::choices::{CURVE_KINDS, FORMATS, one_of};
use crate::flags::{CommonFlags, Input, Resources, Scores};
use crate::progress::Bar;
use crate::steps;

const EXAMPLES: &str = "Kinds:
  roc          True positive rate against false positive rate
  pr           Precision against recall
  det          False negative rate against false positive rate
  gains        Recall and lift against the share that is flagged
  calibration  Observed against predicted rate, in the bins of ECE

Examples:
  bineval curve roc predictions.parquet --label y --score s > roc.csv
  bineval curve pr predictions.parquet --label y --score old --score new --points all
  bineval curve roc markers.csv --label ill --score ferritin --at 'sensitivity>=0.9' --plot roc.svg
  bineval curve calibration predictions.parquet --label y --score s --by country --format table";

const THRESHOLD: &str =
    "Mark this cut-off on the plot. With --method binned, a saved state keeps exact counts at it; repeats";

/// The points of a ROC, precision-recall, DET, gains or calibration curve
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("threshold", |flag| flag.help(THRESHOLD)))]
#[command(mut_arg("beta", |flag| flag.hide(true)))]
pub(crate) struct Curve {
    #[arg(value_parser = one_of(CURVE_KINDS))]
    kind: CurveKind,
    #[command(flatten)]
    scores: Scores,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    common: CommonFlags,
    /// Mark an operating point on the plot, such as 'fpr<=0.01'; repeats
    #[arg(long, value_name = "CONDITION")]
    at: Vec<String>,
    /// At most this many points of each curve, all of them true ones
    #[arg(long, value_name = "N|all", default_value = "1000")]
    #[arg(value_parser = parse_most_points)]
    points: MostPoints,
    /// [default: csv, but with --plot a terminal gets no points]
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Option<Format>,
    /// Also draw the curves
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Also write the curves to a .json, .csv, .md or .svg file; repeats
    #[arg(long, value_name = "FILE")]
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
        self.common.fill(&mut request);
        self.resources.fill(&mut request);
        request.question.at = self.at;

        let files = OutputFiles::begin(
            &self.output,
            self.plot.as_deref(),
            input.paths(),
            &mut request,
            &Cancellation::default(),
        )?;
        let report =
            inputs::trace_curves(&input, request.clone(), self.kind, self.points.0, &Bar::context())?;
        let report = steps::receive(report);
        let is_svg = |path: &PathBuf| FileFormat::of(path) == Some(FileFormat::Svg);
        let mut pictures = self.plot.into_iter().chain(self.output.into_iter().filter(is_svg));
        if let Some(plot) = pictures.next().filter(|_| self.format.is_none() && io::stdout().is_terminal()) {
            files.finish(&report, steps::threads(&request))?;
            return announce(&report, &plot);
        }
        steps::conclude(report, files, self.format.unwrap_or(Format::Csv), &request)
    }
}

/// One line in place of the points, which would flood the terminal of someone who asked for a picture.
fn announce(report: &Report<bineval_model::Curve>, plot: &Path) -> Result<()> {
    report.asides().iter().for_each(|aside| crate::tell("note", aside));
    Ok(writeln!(
        io::stdout(),
        "Drew {} from {}. For its points, redirect the output or pass --format csv.",
        printable(&plot.to_string_lossy()),
        numbers::counted(report.rows, "row"),
    )?)
}
