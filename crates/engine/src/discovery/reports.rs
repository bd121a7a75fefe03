//! The usual result of a finding: its rows go through an aggregator, as they would for `eval` or `compare`.

use bineval_core::segments::Segment;
use bineval_core::{Batch, KeyedRows, OwnedBatch, RowCounts, RowUsers, User};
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
        let rows: Vec<usize> =
            (0..first.len()).filter(|&row| [first[row], second[row]] == segment.levels).collect();
        if rows.is_empty() {
            return Ok(());
        }
        let owned: Vec<OwnedBatch> =
            piece.batches(&setup.job)?.iter().map(|all| gathered(all.batch(), &rows)).collect();
        let batches: Vec<Batch> = owned.iter().map(OwnedBatch::batch).collect();
        piece.clusters.read(|all| {
            let numbers: Vec<u32> = rows.iter().filter_map(|&row| all.numbers.get(row).copied()).collect();
            let others: Vec<User> = rows.iter().filter_map(|&row| all.others.get(row).copied()).collect();
            let clusters = RowUsers { numbers: &numbers, others: &others };
            aggregator.add_rows(KeyedRows { batches: &batches, clusters, ..KeyedRows::default() })
        })
    };
    setup.runtime.run(|| pieces.par_iter().try_for_each(add))?;
    Ok(aggregator)
}

fn gathered(batch: Batch, rows: &[usize]) -> OwnedBatch {
    let weight = |row: usize| batch.weights.map_or(1.0, |weights| weights[row]);
    let rows = rows.iter().map(|&row| (batch.labels[row], batch.scores.at(row), weight(row)));
    OwnedBatch::of_rows(rows, RowCounts::like(batch))
}
