//! Where a mapper's rows go: into its tallies, and into its outbox if they are to travel.

use std::io::Read;
use std::sync::{Mutex, PoisonError};

use bineval_core::distributed::{Outbox, Row, Section, SliceId};
use bineval_core::provenance::Provenance;
use bineval_core::{KeyedRows, RowUsers, SliceIndex, WHOLE, lock};
use bineval_loader::Sink;
use bineval_model::Error;

use super::task::Task;
use crate::aggregator::{PairStore, ScoreStore, Store};
use crate::capabilities::Purpose;
use crate::distributed::{Kind, write};
use crate::inputs::AggregatorSink;
use crate::job::Job;

pub(super) struct MapperSink<'a> {
    task: &'a Task,
    counted: AggregatorSink<ScoreStore>,
    sent: Mutex<SentRows<'a>>,
}

/// The rows that a mapper sends on. Their cohorts go by this mapper's own numbers for slices.
struct SentRows<'a> {
    outbox: &'a mut Outbox,
    /// The sum of the hashes of each cohort's rows.
    hashes: Vec<u64>,
}

impl<'a> MapperSink<'a> {
    pub(super) fn new(task: &'a Task, outbox: &'a mut Outbox) -> Result<Self, Error> {
        let mut of_tallies = Job { purpose: Purpose::Metrics, ..Job::clone(&task.setup.job) };
        of_tallies.request.columns.gauc = None;
        of_tallies.request.columns.cluster = None;
        let counted = AggregatorSink::new(task.setup.with_job(of_tallies), None)?;
        Ok(Self { task, counted, sent: Mutex::new(SentRows { outbox, hashes: Vec::new() }) })
    }

    /// What was counted, and the checksum of the rows that were sent.
    pub(super) fn finish(self) -> Result<(AggregatorSink<ScoreStore>, u64), Error> {
        let SentRows { outbox, hashes } = self.sent.into_inner().unwrap_or_else(PoisonError::into_inner);
        if hashes.is_empty() {
            return Ok((self.counted, 0));
        }
        let (setup, studies) = (&self.task.setup, self.task.studies());
        let slices = setup.slice_index.slices(&setup.job.head.slices);
        let ids = slices.iter().map(SliceId::of).collect::<Result<Vec<_>, _>>()?;
        outbox.send(Kind::SliceIds, self.task.key, write(&ids)?)?;
        let salted = |(cohort, hash): (usize, u64)| {
            let section = Section::new(studies.last_column(cohort), ids[studies.slice_of(cohort)]);
            hash.wrapping_mul(section.salt())
        };
        Ok((self.counted, hashes.into_iter().enumerate().map(salted).fold(0, u64::wrapping_add)))
    }

    fn send(&self, rows: KeyedRows) -> Result<(), Error> {
        let (job, studies) = (&self.task.setup.job, self.task.studies());
        let clusters = job.clusters_of(rows);
        let owner = |owners: RowUsers, row| (!owners.is_empty()).then(|| owners.at(row));
        let SentRows { outbox, hashes } = &mut *lock(&self.sent);
        for study in 0..studies.count {
            let columns = [studies.column(study, 0), studies.last_column(study)];
            let models = columns.map(|column| (rows.batches[column].scores, job.is_negated(column)));
            for (index, &label) in rows.batches[0].labels.iter().enumerate() {
                let mut row =
                    Row {
                        cohort: 0,
                        label,
                        weight: rows.batches[0].weights.map(|weights| weights[index]),
                        scores: models.map(|(scores, is_negated)| {
                            if is_negated { 0.0 - scores.at(index) } else { scores.at(index) }
                        }),
                        user: owner(rows.users, index),
                        cluster: owner(clusters, index),
                        ranks: [None; 2],
                    };
                let hash = row.hash();
                for slice in [WHOLE].into_iter().chain(rows.slicings.iter().map(|numbers| numbers[index])) {
                    row.cohort = studies.cohort(slice as usize, study);
                    hashes.resize(hashes.len().max(row.cohort + 1), 0);
                    hashes[row.cohort] = hashes[row.cohort].wrapping_add(hash);
                    row.send(self.task.key, outbox)?;
                }
            }
        }
        Ok(())
    }
}

impl Sink for MapperSink<'_> {
    fn slice_index(&self) -> &SliceIndex {
        self.counted.slice_index()
    }

    fn take_rows(&self, rows: KeyedRows, share: Option<f64>) -> Result<(), Error> {
        let KeyedRows { batches, slicings, costs, .. } = rows;
        self.counted.take_rows(KeyedRows { batches, slicings, costs, ..KeyedRows::default() }, share)?;
        if self.task.setup.job.sends_rows() { self.send(rows) } else { Ok(()) }
    }

    fn take_state(&self, state: &mut dyn Read, share: Option<f64>) -> Result<Option<Provenance>, Error> {
        match &*self.task.setup.job {
            job if job.purpose == Purpose::Comparison => PairStore::check_takes_states(job),
            job => ScoreStore::check_takes_states(job),
        }?;
        self.counted.take_state(state, share)
    }
}
