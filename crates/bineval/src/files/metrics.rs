//! Every metric of files: for each score, or for two scores side by side.

use bineval_core::WHOLE;
use bineval_cpu::{Evaluator, Isa};

use super::columns::Keeping;
use super::read::read_and_answer;
use crate::counted::evaluate_planned;
use crate::{Comparison, Error, Files, Options, Report, gates};

/// Every metric of each score column, from one streaming read of the files.
///
/// ```
/// use bineval::{Files, Metric, Options};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("predictions.csv");
/// std::fs::write(&path, "clicked,pctr\n0,0.1\n0,0.4\n1,0.35\n1,0.8\n")?;
///
/// let files = Files::new([path]).label("clicked").score("pctr");
/// let report = bineval::evaluate_files(&files, &Options::new())?;
/// assert_eq!(report.results[0].metric(Metric::RocAuc), Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn evaluate_files(files: &Files, options: &Options) -> Result<Report, Error> {
    let gates = gates::for_evaluations(options, files.request.user.is_some())?;
    let report = read_and_answer(files, options, Keeping::EachScore, |columns| {
        let options = columns.options.clone();
        let evaluator = Evaluator::new(&options.settings, Isa::best());
        let gauc = columns.gauc(&evaluator)?;
        columns.answers(|subject, counted| {
            let is_whole = subject.slice.is_whole();
            let mut evaluation =
                counted.evaluate(&evaluator, subject.score, &options, options.plots && is_whole)?;
            evaluation.slice = subject.slice.clone();
            if let Some(sums) = gauc.get(subject.column) {
                sums[subject.number].add_to(&mut evaluation);
            }
            if is_whole || options.gates_judge_slices {
                evaluation.gates = gates.judge(&evaluation);
            }
            Ok(evaluation)
        })
    })?;
    Ok(report.judged(|result| &result.gates))
}

/// Compares the two scores of `files`, the baseline and then the candidate, from one read.
///
/// The level is 0.95 unless [`Options::confidence`] gives another. Saved states are refused, since
/// they do not say which two scores belong to one row.
pub fn compare_files(files: &Files, options: &Options) -> Result<Report<Comparison>, Error> {
    let options = &options.for_comparing()?;
    let names @ [_, _] = &files.request.scores[..] else {
        return Err(Error::new("compare takes two scores: the baseline, then the candidate"));
    };
    if files.state_path.is_some() {
        return Err(Error::new("compare cannot do --save-state: use eval"));
    }
    let gates = gates::for_comparisons(options, files.request.user.is_some())?;
    let report = read_and_answer(files, options, Keeping::Pairs, |columns| {
        let evaluator = Evaluator::new(&options.settings, Isa::best());
        let (gauc, slices) = (columns.gauc(&evaluator)?, columns.slices());
        let pairs = columns.pairs.take().ok_or_else(|| Error::new("the pairs were not kept"))?;
        let compared = pairs.compare(&evaluator, &|side, plan, view| {
            let plots = options.plots && side.slice == WHOLE as usize;
            let mut evaluation = evaluate_planned(&evaluator, plan, view, &names[side.model], plots)?;
            evaluation.slice = slices[side.slice].clone();
            if let Some(sums) = gauc.get(side.model) {
                sums[side.slice].add_to(&mut evaluation);
            }
            Ok(evaluation)
        });
        let mut comparisons = columns.in_order(compared.map_err(Error::new)?);
        for comparison in &mut comparisons {
            comparison.slice = comparison.baseline.slice.clone();
            if comparison.slice.is_whole() || options.gates_judge_slices {
                comparison.gates = gates.judge(comparison);
            }
        }
        Ok(comparisons)
    })?;
    Ok(report.judged(|result| &result.gates))
}
