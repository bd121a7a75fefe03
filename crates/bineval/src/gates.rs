//! Checks the names in gates before any row is read, against the result for a few made-up rows.

use bineval_core::fold::Plan;
use bineval_core::gate::{Gates, Judged};
use bineval_core::paired::Differences;
use bineval_core::{Batch, GaucSums, Scores};
use bineval_cpu::{Evaluator, Isa};

use crate::{Error, Evaluation, Options};

pub(crate) fn for_evaluations(options: &Options, has_gauc: bool) -> Result<Gates, Error> {
    parse(options, has_gauc, |_, sample| sample)
}

pub(crate) fn for_comparisons(options: &Options, has_gauc: bool) -> Result<Gates, Error> {
    parse(options, has_gauc, |plan, sample| {
        Differences::default().comparison(plan, None, [sample.clone(), sample])
    })
}

fn parse<T: Judged>(
    options: &Options,
    has_gauc: bool,
    result: impl FnOnce(&Plan, Evaluation) -> T,
) -> Result<Gates, Error> {
    options.validate()?;
    if options.gates.is_empty() {
        return Ok(Gates::default());
    }
    let batch = Batch { labels: &[false, true], scores: Scores::F32(&[0.25, 0.75]), weights: None };
    let evaluator = Evaluator::new(&options.settings, Isa::best());
    let gates = bineval_cpu::with_sorted(batch, |view| {
        let plan = evaluator.plan(view)?;
        let mut sample = evaluator.evaluate(&plan, view, "")?;
        if has_gauc {
            GaucSums::default().add_to(&mut sample);
        }
        Gates::parse(&options.gates, &result(&plan, sample))
    });
    gates.map_err(Error::new)
}
