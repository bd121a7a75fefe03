//! The usual slices in half the memory: few enough that each has a part of its own, so a row need not name it.

use bineval_core::shuffle::{PARTS, Record};
use bineval_core::tally::{Packed, TallyView};
use bineval_core::{Batch, Error, RowCounts, Scores, key};
use rayon::prelude::*;

use crate::groups::{PART_BYTES, ShuffleWriter, count_large, for_each_piece};
use crate::scratch_pool::ScratchPool;
use crate::tuning::CHUNK;
use crate::{Isa, Workspace};

pub(crate) struct PackedSlices(ShuffleWriter<Packed>);

impl PackedSlices {
    pub(crate) fn new(workspace: &Workspace) -> Self {
        Self(ShuffleWriter::new(&workspace.pool))
    }

    /// Takes all of the rows or none, and says which.
    #[expect(clippy::cast_possible_truncation, reason = "every number was found to be a part")]
    pub(crate) fn add_if_fit(&self, batch: Batch, numbers: &[u32]) -> Result<bool, Error> {
        let (Scores::F32(scores), None) = (batch.scores, batch.weights) else { return Ok(false) };
        let fit = Isa::best().run(
            #[inline(always)]
            || {
                (numbers.iter().fold(0, |bits, number| bits | number) as usize) < PARTS
                    && scores.iter().fold(true, |all, &score| all & Packed::can_hold(score))
            },
        );
        if !fit {
            return Ok(false);
        }
        self.0.with_buffers(|buffers| {
            let mut rows = [Packed::default(); CHUNK];
            for ((labels, scores), numbers) in
                batch.labels.chunks(CHUNK).zip(scores.chunks(CHUNK)).zip(numbers.chunks(CHUNK))
            {
                for (row, (&label, &score)) in rows.iter_mut().zip(labels.iter().zip(scores)) {
                    *row = Packed::new(key::narrow(score), label);
                }
                buffers.extend(numbers.iter().zip(&rows).map(|(&number, &row)| (number as u8, row)))?;
            }
            Ok(true)
        })
    }

    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        self.0.shuffle().map(drop)
    }

    /// For when other rows of its slices did not fit. It is then empty.
    pub(crate) fn move_to(
        &mut self,
        records: &ShuffleWriter<Record<u32>>,
        workspace: &Workspace,
    ) -> Result<(), Error> {
        self.0.shuffle()?.take_parts().into_iter().try_for_each(|(number, part)| {
            for_each_piece(part, workspace, |rows| {
                records.extend(rows.iter().map(|row| row.in_slice(number.into())))
            })
        })
    }

    /// Like `Slices::map`.
    pub(crate) fn map<T: Send>(
        &mut self,
        whole: RowCounts,
        workspace: &Workspace,
        work: impl Fn(usize, &TallyView) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(usize, T)>, Error> {
        let (small, large): (Vec<_>, Vec<_>) =
            self.0.shuffle()?.parts().into_iter().partition(|(_, part)| part.bytes() <= PART_BYTES);
        let visit = |number: u8, view: &TallyView| Ok((number.into(), work(number.into(), view)?));
        let buffers = ScratchPool::<[Vec<_>; 2]>::new();
        let of_small = small.into_par_iter().with_max_len(1).map(|(number, part)| {
            buffers.with(|[rows, spare]| {
                part.read_into(rows)?;
                spare.resize(rows.len(), Packed::default());
                visit(number, &TallyView::of_packed(rows, spare, whole))
            })
        });
        let mut results = of_small.collect::<Result<Vec<_>, Error>>()?;
        drop(buffers);
        for (number, part) in large {
            let view = |row: &Packed| (row.in_slice(0).tag, row.in_slice(0).form);
            results.push(visit(
                number,
                &count_large(part, whole, workspace, view)?.tally().view().of_column(whole),
            )?);
        }
        Ok(results)
    }
}
