//! The sections of slices, which follow that of the whole population for each score.

use std::io::Read;

use super::{Reader, ScoreBlock, SectionHead, corrupt};
use crate::binned::Bins;
use crate::shuffle::{Record, Tag};
use crate::{Error, Group, RowCounts, SliceIndex, key};

impl<R: Read> Reader<R> {
    /// Goes through the slices of the score whose whole section was just read. `read` reads each that the run needs,
    /// given its row counts and the numbers of the run's slices that it is part of.
    ///
    /// Each of the `wanted` slicings is taken from just one of the state's, so that no row counts twice.
    pub fn read_slices(
        &mut self,
        score: &str,
        whole: RowCounts,
        wanted: &[Vec<String>],
        slice_index: &SliceIndex,
        mut read: impl FnMut(&mut Self, &[u32], RowCounts) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mismatch = || corrupt("its slices do not match its head");
        let sources = wanted.iter().map(|columns| self.head.source_of(columns).ok_or_else(mismatch));
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let mut unseen = vec![[whole.negatives, whole.positives]; self.head.slices.len()];
        while let Some(SectionHead { score: name, slice, positives, negatives, .. }) = self.next_slice()? {
            let has_columns = |columns: &Vec<_>| {
                columns.len() == slice.len() && columns.iter().all(|name| slice.contains_key(name))
            };
            let saved = self
                .head
                .slices
                .iter()
                .position(has_columns)
                .filter(|_| name == score)
                .ok_or_else(mismatch)?;
            for (unseen, rows) in unseen[saved].iter_mut().zip([negatives, positives]) {
                *unseen = unseen.checked_sub(rows).ok_or_else(mismatch)?;
            }
            let number_in = |slicing: usize| {
                let values: Vec<_> = wanted[slicing].iter().map(|column| slice[column].as_deref()).collect();
                slice_index.finder().number(slicing, &values)
            };
            let numbers = (0..wanted.len()).filter(|&slicing| sources[slicing] == saved).map(number_in);
            let row_counts = RowCounts { positives, negatives, ..whole };
            match &numbers.collect::<Result<Vec<_>, _>>()?[..] {
                [] => self.skip_section(Bins::COARSE, row_counts)?,
                numbers => read(self, numbers, row_counts)?,
            }
        }
        if unseen.iter().all(|&rows| rows == [0, 0]) { Ok(()) } else { Err(mismatch()) }
    }

    /// Gives `take` the rows of a slice in an exact state, once under each of `numbers`.
    pub fn read_records(
        &mut self,
        numbers: &[u32],
        row_counts: RowCounts,
        mut take: impl FnMut(&[Record<Group>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut weightless = [row_counts.negatives, row_counts.positives];
        for block in self.blocks(row_counts) {
            let block = block?;
            weightless = [0, 1].map(|class| weightless[class] - block.rows[class]);
            numbers.iter().try_for_each(|&number| take(&block.records(number)?))?;
        }
        let weightless = weightless.map(|rows| Group { rows, ..Group::default() });
        take(&numbers.iter().flat_map(|&number| records(number, 0, weightless)).collect::<Vec<_>>())
    }

    /// The next section, unless it is the next score's whole.
    pub(super) fn next_slice(&mut self) -> Result<Option<SectionHead>, Error> {
        self.next_section = self.frames.read_json_if(super::FrameTag::Section)?;
        Ok(self.next_section.take_if(|section| !section.slice.is_empty()))
    }
}

impl ScoreBlock {
    /// Its rows, as those of the slice with this number.
    pub fn records(&self, number: u32) -> Result<Vec<Record<Group>>, Error> {
        let scores = self.decode()?.into_iter();
        Ok(scores.flat_map(|distinct| records(number, key::wide(distinct.score), distinct.classes)).collect())
    }
}

fn records(number: u32, key: u64, classes: [Group; 2]) -> impl Iterator<Item = Record<Group>> {
    let record = move |(group, positive)| Record {
        tag: Tag::new(number, positive),
        form: Group { key, ..group },
        extra: (),
    };
    classes.into_iter().zip([false, true]).filter(|(group, _)| group.rows > 0).map(record)
}
