//! `bineval threshold`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use bineval_engine::inputs;
use bineval_model::{Cancellation, Goal, Request};
use bineval_outputs::OutputFiles;
use bineval_render::output::Format;
use clap::{ArgGroup, Args};

use crate::choices::{FORMATS, one_of};
use crate::flags::{CommonFlags, Input, Resources, Scores};
use crate::progress::Bar;
use crate::steps;

const EXAMPLES: &str = "M is one of accuracy, balanced_accuracy, precision, recall, specificity, fpr, fnr, \
npv, f1, fbeta, mcc, youden, share, lift, lr_positive, lr_negative, tp, fp, fn, tn, predicted_positive and cost.

Examples:
  bineval threshold scores.parquet --label y --score s --maximize f1
  bineval threshold scores.parquet --label y --score s --maximize recall \\
      --subject-to 'precision>=0.9' --subject-to 'predicted_positive<=5000'
  bineval threshold scores.parquet --label y --score s --minimize cost --cost-fp 1 --cost-fn 20
  bineval threshold payments.csv --label y --score s --minimize cost \\
      --cost-fp 5 --cost-fn-column amount";

/// The best threshold for an objective, under constraints
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("objective").required(true))]
#[command(mut_arg("threshold", |flag| flag.help(CommonFlags::THRESHOLD_FOR_STATE)))]
pub(crate) struct Threshold {
    /// The metric to make as high as it can be
    #[arg(long, value_name = "M", group = "objective")]
    maximize: Option<String>,
    /// The metric to make as low as it can be
    #[arg(long, value_name = "M", group = "objective")]
    minimize: Option<String>,
    /// A constraint, with OP one of = != < <= > >=; repeats; exit with status 1 if none meets them all
    #[arg(long, value_name = "M OP NUMBER")]
    subject_to: Vec<String>,
    /// The cost of a false positive
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    cost_fp: Option<f64>,
    /// The cost of a false negative
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    cost_fn: Option<f64>,
    /// Each row's own cost as a false positive, in place of --cost-fp
    #[arg(long, value_name = "COL")]
    cost_fp_column: Option<String>,
    /// Each row's own cost as a false negative, in place of --cost-fn
    #[arg(long, value_name = "COL")]
    cost_fn_column: Option<String>,
    #[command(flatten)]
    scores: Scores,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    common: CommonFlags,
    #[arg(long, value_parser = one_of(FORMATS), default_value = "table")]
    format: Format,
    /// Also write the report to a .json, .csv, .md, .xml (JUnit) or .metrics.json file; repeats
    #[arg(long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    resources: Resources,
}

impl Threshold {
    pub(crate) fn run(self) -> Result<()> {
        let goal = self.goal()?;
        let mut request = Request::default();
        let input = self.input.fill(&mut request);
        self.scores.fill(&mut request);
        self.common.fill(&mut request);
        self.resources.fill(&mut request);
        request.columns.cost_fp_column = self.cost_fp_column;
        request.columns.cost_fn_column = self.cost_fn_column;

        let files =
            OutputFiles::begin(&self.output, None, input.paths(), &mut request, &Cancellation::default())?;
        let report = inputs::find_thresholds(&input, request.clone(), &goal, &Bar::context())?;
        steps::conclude(steps::receive(report), files, self.format, &request)
    }

    fn goal(&self) -> Result<Goal> {
        let mut goal = match (&self.maximize, &self.minimize) {
            (Some(name), _) => Goal::maximize(name),
            (_, Some(name)) => Goal::minimize(name),
            (None, None) => bail!("give --maximize or --minimize"),
        };
        goal = self.subject_to.iter().fold(goal, Goal::subject_to);
        if let Some(cost) = self.cost_fp {
            goal = goal.cost_fp(cost);
        }
        if let Some(cost) = self.cost_fn {
            goal = goal.cost_fn(cost);
        }
        Ok(goal)
    }
}
