//! A mapper: reads its rows as one machine would, and packs its tallies instead of evaluating them.

use std::io::Read;
use std::sync::{Mutex, PoisonError};

use bineval_core::distributed::{Packer, Parcels, Section};
use bineval_core::lock;
use bineval_core::memory::Spillable;
use bineval_loader::{ReadOptions, Sink, Task};
use bineval_model::{Error, Slice};

use super::summary::{SliceName, Summary};
use super::{ClusterJob, Message, read, write};
use crate::aggregator::{Aggregator, ScoreStore, Subject};
use crate::counter::CountsView;
use crate::inputs::AggregatorSink;
use crate::usage_error;

/// What a mapper found. It iterates over its parcels, which may be on disk.
pub struct MapperOutput {
    pub summary: Message,
    parcels: std::vec::IntoIter<Spillable<u8>>,
}

impl Iterator for MapperOutput {
    type Item = Result<Message, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.parcels.next()?.read().map(|parcel| parcel.into_owned()).map_err(Error::from))
    }
}

impl ClusterJob {
    /// Divides the files into tasks. The summary of their listing must be merged with those of the tasks.
    pub fn tasks(&self, workers: usize) -> Result<(Vec<Message>, Message), Error> {
        let (tasks, read) =
            bineval_loader::divide(&self.paths, &ReadOptions::of(&self.job.request), workers)?;
        let tasks = tasks.iter().map(write).collect::<Result<_, _>>()?;
        Ok((tasks, write(&Summary { read, ..Summary::default() })?))
    }

    pub fn count_task(&self, mapper: u64, task: &[u8]) -> Result<MapperOutput, Error> {
        let task: Task = read(task)?;
        self.count(mapper, |options, sink| bineval_loader::load_task(&task, options, sink))
    }

    /// Counts one partition of a table, as an Arrow IPC stream.
    pub fn count_stream(&self, mapper: u64, stream: impl Read + Send) -> Result<MapperOutput, Error> {
        let name = format!("partition {mapper}");
        self.count(mapper, |options, sink| bineval_loader::load_stream(&name, stream, options, sink))
    }

    fn count(
        &self,
        mapper: u64,
        load: impl FnOnce(&ReadOptions, &dyn Sink) -> Result<bineval_loader::Summary, Error> + Send,
    ) -> Result<MapperOutput, Error> {
        let setup = self.setup()?;
        let sink = AggregatorSink::<ScoreStore>::new(setup.clone(), None)?;
        let options = setup.runtime.read_options(&setup.job, &setup.cancellation);
        let mut read = setup.runtime.run(|| load(&options, &sink))?;
        read.rows_dropped += sink.rows_dropped_by_states();
        read.warnings.extend(setup.runtime.memory_warning().filter(|_| mapper == 0));
        let aggregator = sink.into_aggregator().ok_or_else(|| usage_error("no columns are named"))?;
        let (summary, parcels) = self.pack(aggregator, mapper)?;
        Ok(MapperOutput { summary: write(&Summary { read, ..summary })?, parcels: parcels.into_iter() })
    }

    fn pack(&self, mut aggregator: Aggregator, mapper: u64) -> Result<(Summary, Vec<Spillable<u8>>), Error> {
        let setup = aggregator.setup.clone();
        let packer = Mutex::new(Packer::new(mapper, setup.runtime.memory.clone()));
        let sections = aggregator.answers(&setup.evaluator(), |subject: Subject, counts: CountsView| {
            counts.as_tally(|view| {
                lock(&packer).add(Section::new(subject.column, subject.slice)?, view)?;
                Ok((self.name_of(subject.slice), view.row_counts))
            })
        })?;
        let packer = packer.into_inner().unwrap_or_else(PoisonError::into_inner);
        let Parcels { parcels, sample, checksum } = packer.finish()?;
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
        let slicing = self.job.head.slices.iter().position(is_its)?;
        Some((slicing, slice.values().map(|(_, value)| value.map(str::to_owned)).collect()))
    }
}
