//! A mapper: reads its rows as one machine would, and packs its tallies instead of evaluating them.

use std::io::Read;
use std::sync::Mutex;

use bineval_core::distributed::{Packer, Parcels, Section};
use bineval_core::shuffle::{Allowance, Spillable};
use bineval_core::{Slice, SliceIndex, lock};
use bineval_loader::{Sink, Task};

use super::summary::{SliceName, Summary};
use super::{Job, Message, read, write};
use crate::Error;
use crate::files::columns::{Columns, Keeping};
use crate::files::intake::Intake;

/// What a mapper found. It iterates over its parcels, which may be on disk.
pub struct Counts {
    pub summary: Message,
    parcels: std::vec::IntoIter<Spillable<u8>>,
}

impl Iterator for Counts {
    type Item = Result<Message, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.parcels.next()?.read().map(|parcel| parcel.into_owned()).map_err(Error::new))
    }
}

impl Job {
    /// Divides the files into tasks. The summary of their listing must be merged with those of the tasks.
    pub fn tasks(&self, workers: usize) -> Result<(Vec<Message>, Message), Error> {
        let (tasks, read) = bineval_loader::divide(&self.files.request, workers).map_err(Error::new)?;
        let tasks = tasks.iter().map(write).collect::<Result<_, _>>()?;
        Ok((tasks, write(&Summary { read, ..Summary::default() })?))
    }

    pub fn count_task(&self, mapper: u64, task: &[u8]) -> Result<Counts, Error> {
        let task: Task = read(task)?;
        self.count(mapper, |slice_index, sink| {
            bineval_loader::load_task(&self.files.request, &task, slice_index, sink)
        })
    }

    /// Counts one partition of a table, as an Arrow IPC stream.
    pub fn count_stream(&self, mapper: u64, stream: impl Read + Send) -> Result<Counts, Error> {
        let name = format!("partition {mapper}");
        self.count(mapper, |slice_index, sink| {
            bineval_loader::load_stream(&self.files.request, (&name, stream), slice_index, sink)
        })
    }

    fn count(
        &self,
        mapper: u64,
        load: impl FnOnce(&SliceIndex, &dyn Sink) -> Result<bineval_loader::Summary, bineval_loader::Error> + Send,
    ) -> Result<Counts, Error> {
        let (resources, slice_index) = (self.resources()?, SliceIndex::new(self.files.max_slices));
        resources.run(|| {
            let intake =
                Intake::new(&self.files, &self.options, &resources, &slice_index, Keeping::EachScore)?;
            let mut read = load(&slice_index, &intake).map_err(Error::new)?;
            let (columns, _, dropped_earlier) = intake.finish();
            read.rows_dropped += dropped_earlier;
            read.warnings.extend(resources.memory.warning(self.stores()).filter(|_| mapper == 0));
            let mut columns = columns.ok_or_else(|| Error::new("no columns are named"))?;
            let packer = Packer::new(mapper, Allowance::new(resources.budget_for_points()));
            let (summary, parcels) = self.pack(&mut columns, packer)?;
            Ok(Counts { summary: write(&Summary { read, ..summary })?, parcels: parcels.into_iter() })
        })
    }

    fn pack(&self, columns: &mut Columns, packer: Packer) -> Result<(Summary, Vec<Spillable<u8>>), Error> {
        let packer = Mutex::new(packer);
        let sections = columns.answers(|subject, counted| {
            counted.with_tally(|view| {
                lock(&packer).add(Section::new(subject.column, subject.slice)?, view)?;
                Ok((self.name_of(subject.slice), view.row_counts))
            })
        })?;
        let packer = packer.into_inner().map_err(|_| Error::new("a thread failed while packing"))?;
        let Parcels { parcels, sample, checksum } = packer.finish().map_err(Error::new)?;
        let mut summary = Summary { sample, checksum, ..Summary::default() };
        for (name, row_counts) in sections {
            match name {
                None => summary.wholes.push(row_counts),
                Some(name) => _ = summary.slices.insert(name, [row_counts.negatives, row_counts.positives]),
            }
        }
        Ok((summary, parcels))
    }

    /// `None` for the whole population.
    fn name_of(&self, slice: &Slice) -> Option<SliceName> {
        let is_its = |columns: &Vec<String>| slice.values().map(|(column, _)| column).eq(columns);
        let slicing = self.files.request.slicings.iter().position(is_its)?;
        Some((slicing, slice.values().map(|(_, value)| value.map(str::to_owned)).collect()))
    }
}
