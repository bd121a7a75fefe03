//! The store of a search. Which values are rare, and where bands end, is known only after the last row, so it keeps all.

use std::sync::Mutex;

use bineval_core::memory::{Consumer, MemoryPool, Reservation, Spillable};
use bineval_core::segments::{can_be_searched, gather};
use bineval_core::{
    Batch, KeptBatch, KeptUsers, KeyedRows, OwnedBatch, RowCounts, RowUsers, Scores, Searched, lock,
};
use bineval_cpu::Isa;
use bineval_model::parameter::LOGITS;
use bineval_model::{Error, ErrorKind};

use crate::aggregator::{Setup, Store};
use crate::counter::StateReader;
use crate::job::Job;
use crate::usage_error;

/// For a short text in the index of slices, its copy while levels are chosen, and its counts.
const VALUE_BYTES: usize = 400;

pub(crate) struct SegmentStore {
    pieces: Mutex<Vec<Piece>>,
    texts_of_values: Reservation,
}

/// One batch, which has rows.
pub(super) struct Piece {
    pub(super) scores: KeptBatch,
    pub(super) clusters: KeptUsers,
    /// One for each slicing, as in the next.
    pub(super) values: Vec<KeptValues>,
    pub(super) are_strings: Vec<bool>,
    pub(super) largest_weight: f64,
}

/// The number of each row's slice, less the least of them so that it takes few bytes, or else the row's own number.
pub(super) enum KeptValues {
    Bytes(u32, Spillable<u8>),
    Short(u32, Spillable<u16>),
    Long(Spillable<u32>),
    Narrow(Spillable<f32>),
    Wide(Spillable<f64>),
}

impl KeptValues {
    #[expect(clippy::cast_possible_truncation, reason = "each difference was found to fit")]
    fn new(slices: &[u32], searched: Searched<Scores>, pool: &MemoryPool) -> Result<Self, Error> {
        let (least, span) = Isa::best().run(
            #[inline(always)]
            || least_and_span(slices),
        );
        let steps = slices.iter().map(|&slice| slice - least);
        Ok(match (searched, span) {
            (Searched::Numbers(Scores::F32(numbers)), _) => {
                Self::Narrow(Spillable::new(numbers.to_vec(), pool)?)
            }
            (Searched::Numbers(Scores::F64(numbers)), _) => {
                Self::Wide(Spillable::new(numbers.to_vec(), pool)?)
            }
            (_, 0..=0xff) => {
                Self::Bytes(least, Spillable::new(steps.map(|step| step as u8).collect(), pool)?)
            }
            (_, 0x100..=0xffff) => {
                Self::Short(least, Spillable::new(steps.map(|step| step as u16).collect(), pool)?)
            }
            _ => Self::Long(Spillable::new(slices.to_vec(), pool)?),
        })
    }

    /// What `of_slices` has for each row's slice. It is empty where rows have their own numbers.
    pub(super) fn looked_up(&self, of_slices: &[u32]) -> Result<Vec<u32>, Error> {
        fn look_up<T: Copy + Into<u32>>(steps: &[T], table: &[u32]) -> Vec<u32> {
            steps.iter().map(|&step| table[step.into() as usize]).collect()
        }
        Ok(match self {
            Self::Bytes(least, steps) => {
                // With a place for every byte, no index is checked.
                let table: [u32; 256] =
                    std::array::from_fn(|step| of_slices.get(*least as usize + step).copied().unwrap_or(0));
                steps.read()?.iter().map(|&step| table[usize::from(step)]).collect()
            }
            Self::Short(least, steps) => look_up(&steps.read()?, &of_slices[*least as usize..]),
            Self::Long(slices) => look_up(&slices.read()?, of_slices),
            Self::Narrow(_) | Self::Wide(_) => Vec::new(),
        })
    }

    /// Adds each row to those of its slice. It counts once if `trials` is empty.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "trials are whole counts")]
    pub(super) fn count(&self, trials: &[f64], rows: &mut [u64]) -> Result<(), Error> {
        fn count<T: Copy + Into<u32>>(steps: &[T], trials: &[f64], rows: &mut [u64]) {
            let places = steps.iter().map(|&step| step.into() as usize);
            match trials {
                [] => places.for_each(|place| rows[place] += 1),
                _ => places
                    .zip(trials)
                    .for_each(|(place, &trials)| rows[place] = rows[place].saturating_add(trials as u64)),
            }
        }
        match self {
            Self::Bytes(least, steps) => count(&steps.read()?, trials, &mut rows[*least as usize..]),
            Self::Short(least, steps) => count(&steps.read()?, trials, &mut rows[*least as usize..]),
            Self::Long(slices) => count(&slices.read()?, trials, rows),
            Self::Narrow(_) | Self::Wide(_) => {}
        }
        Ok(())
    }

    /// NaN is null. It is empty where rows have slices.
    pub(super) fn numbers(&self) -> Result<Vec<f64>, Error> {
        let numbers: Vec<f64> = match self {
            Self::Narrow(numbers) => numbers.read()?.iter().map(|&number| f64::from(number)).collect(),
            Self::Wide(numbers) => numbers.read()?.into_owned(),
            _ => Vec::new(),
        };
        Ok(numbers)
    }
}

#[inline(always)]
fn least_and_span(slices: &[u32]) -> (u32, u32) {
    let (mut least, mut most) = (u32::MAX, 0);
    for &slice in slices {
        (least, most) = (least.min(slice), most.max(slice));
    }
    (least.min(most), most.saturating_sub(least))
}

impl Piece {
    /// Gives `work` a batch for each score, and the clusters, of the `chosen` rows or else of all.
    pub(super) fn with_rows<T>(
        &self,
        chosen: Option<&[usize]>,
        job: &Job,
        work: impl FnOnce(&[Batch], RowUsers) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let read = |column: usize| -> Result<OwnedBatch, Error> {
            let all = self.scores.read(column)?;
            let some = chosen.map(|rows| gathered(all.batch(), rows));
            Ok(some.unwrap_or(all))
        };
        let owned = (0..job.head.scores.len()).map(read).collect::<Result<Vec<_>, Error>>()?;
        let batches: Vec<Batch> = owned.iter().map(OwnedBatch::batch).collect();
        self.clusters.read(|all| {
            let Some(rows) = chosen else { return work(&batches, all) };
            let (numbers, others) = (gather(all.numbers, rows), gather(all.others, rows));
            work(&batches, RowUsers { numbers: &numbers, others: &others })
        })
    }

    /// How many rows each stands for. It is empty unless they come summed.
    pub(super) fn trials(&self, job: &Job) -> Result<Vec<f64>, Error> {
        if !job.settings.has_trials {
            return Ok(Vec::new());
        }
        let rows = self.scores.read(0)?;
        Ok(rows.batch().weights.unwrap_or_default().to_vec())
    }
}

fn gathered(batch: Batch, rows: &[usize]) -> OwnedBatch {
    let weight = |row: usize| batch.weights.map_or(1.0, |weights| weights[row]);
    let rows = rows.iter().map(|&row| (batch.labels[row], batch.scores.at(row), weight(row)));
    OwnedBatch::of_rows(rows, RowCounts::like(batch))
}

impl SegmentStore {
    pub(super) fn finish(self) -> (Vec<Piece>, Reservation) {
        let pieces = std::mem::take(&mut *lock(&self.pieces));
        (pieces, self.texts_of_values)
    }
}

impl Store for SegmentStore {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let texts_of_values = setup.runtime.memory.reserve(Consumer::Unspillable, 0);
        Ok(Self { pieces: Mutex::default(), texts_of_values })
    }

    fn add_rows(&self, rows: KeyedRows, setup: &Setup) -> Result<(), Error> {
        if rows.count() == 0 {
            return Ok(());
        }
        check_scores(rows, &setup.job)?;
        self.texts_of_values.grow_to(setup.slice_index.count() * VALUE_BYTES);
        let pool = &setup.runtime.memory;
        let values = rows
            .slicings
            .iter()
            .zip(rows.searched)
            .map(|(slices, &searched)| KeptValues::new(slices, searched, pool));
        let piece = Piece {
            scores: KeptBatch::new(rows.batches, pool)?,
            clusters: KeptUsers::new(rows.clusters, pool)?,
            values: values.collect::<Result<Vec<_>, Error>>()?,
            are_strings: rows.searched.iter().map(|searched| matches!(searched, Searched::Strings)).collect(),
            largest_weight: rows.batches[0].weights.unwrap_or_default().iter().copied().fold(0.0, f64::max),
        };
        lock(&self.pieces).push(piece);
        Ok(())
    }

    fn check_takes_states(_: &Job) -> Result<(), Error> {
        Err(usage_error("discover needs rows, and this is a saved state"))
    }

    fn add_state(&self, _: &mut StateReader, setup: &Setup) -> Result<u64, Error> {
        Self::check_takes_states(&setup.job).map(|()| 0)
    }
}

fn check_scores(rows: KeyedRows, job: &Job) -> Result<(), Error> {
    let unfit = rows.batches.iter().position(|&batch| !can_be_searched(batch, &job.settings));
    let Some(name) = unfit.map(|column| &job.head.scores[column]) else { return Ok(()) };
    let problem = match job.settings.logits {
        true => {
            format!("discover needs finite losses, and {name:?} has a logit that is infinite or past 1e100")
        }
        false => {
            format!(
                "discover needs probabilities, and {name:?} has scores outside [0, 1]. For logits, pass {LOGITS}"
            )
        }
    };
    Err(Error::new(ErrorKind::Data, problem))
}
