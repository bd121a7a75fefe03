//! The usual result of a finding: its rows go through an aggregator, as they would for `eval` or `compare`.

use bineval_core::KeyedRows;
use bineval_core::segments::Segment;
use bineval_model::{Error, FindingReport};
use rayon::prelude::*;

use super::factors::Factors;
use super::store::Piece;
use crate::aggregator::{Aggregator, PairStore, ScoreStore, Setup, Store};
use crate::capabilities::Purpose;
use crate::job::Job;

pub(super) fn of_segment(
    segment: Segment,
    pieces: &[Piece],
    factors: &Factors,
    of_search: &Setup,
) -> Result<FindingReport, Error> {
    let mut request = of_search.job.request.clone();
    request.columns.over.clear();
    let question = &mut request.question;
    (question.margin, question.top, question.min_rows) = (None, None, None);
    (question.fail_on_finding, question.plots) = (false, false);
    let has_two_models = request.columns.scores.len() == 2;
    let purpose = if has_two_models { Purpose::Comparison } else { Purpose::Metrics };
    let job = Job::check(request, purpose, of_search.job.head.weighted)?;
    let mut setup = Setup::on(of_search.runtime.clone(), job);
    setup.cancellation = of_search.cancellation.clone();

    let report = if has_two_models {
        let results = filled::<PairStore>(segment, pieces, factors, &setup)?.comparisons()?.results;
        results.into_iter().next().map(Box::new).map(FindingReport::Comparison)
    } else {
        let results = filled::<ScoreStore>(segment, pieces, factors, &setup)?.evaluations()?.results;
        results.into_iter().next().map(Box::new).map(FindingReport::Evaluation)
    };
    report.ok_or_else(|| bineval_core::Error::NoRows.into())
}

fn filled<S: Store>(
    segment: Segment,
    pieces: &[Piece],
    factors: &Factors,
    setup: &Setup,
) -> Result<Aggregator<S>, Error> {
    let aggregator = Aggregator::<S>::new(setup.clone())?;
    let add = |piece: &Piece| -> Result<(), Error> {
        setup.cancellation.check()?;
        let first = factors.levels(piece, segment.factors[0])?;
        let second = factors.levels(piece, segment.factors[1])?;
        let rows = segment.rows_in([&first, &second]);
        if rows.is_empty() {
            return Ok(());
        }
        piece.with_rows(Some(&rows), &setup.job, |batches, clusters| {
            aggregator.add_rows(KeyedRows { batches, clusters, ..KeyedRows::default() })
        })
    };
    setup.runtime.run(|| pieces.par_iter().try_for_each(add))?;
    Ok(aggregator)
}
