//! A mapper: reads its rows as one machine would, and packs its tallies instead of evaluating them.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use bineval_core::distributed::{Outbox, Packer, Parcels, Section, SliceId};
use bineval_core::lock;
use bineval_loader::{ReadOptions, Sink};
use bineval_model::{Error, Slice};

use super::sink::MapperSink;
use super::task::Task;
use crate::aggregator::{Aggregator, Subject};
use crate::counter::CountsView;
use crate::distributed::summary::{MapperSummary, SliceName};
use crate::distributed::{Kind, Letter, read};
use crate::job::Job;
use crate::usage_error;

/// Counts one partition of a table, whose Arrow IPC stream comes in chunks.
pub(super) fn table(
    task: &Task,
    chunks: impl Iterator<Item = impl AsRef<[u8]> + Send> + Send,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let (name, stream) = (format!("partition {}", task.key), ChunkReader { chunks, current: None });
    count(task, |options, sink| bineval_loader::load_stream(&name, stream, options, sink), outbox)
}

/// Its one message says which files to count.
pub(super) fn files(
    task: &Task,
    mut messages: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let files = read(messages.next().ok_or_else(|| usage_error("a task names no files"))?.as_ref())?;
    count(task, |options, sink| bineval_loader::load_task(&files, options, sink), outbox)
}

fn count(
    task: &Task,
    load: impl FnOnce(&ReadOptions, &dyn Sink) -> Result<bineval_loader::Summary, Error>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let setup = &task.setup;
    let sink = MapperSink::new(task, outbox)?;
    let mut read = load(&setup.runtime.read_options(&setup.job, &setup.cancellation), &sink)?;
    let (counted, checksum_of_rows) = sink.finish()?;
    read.rows_dropped += counted.rows_dropped_by_states();
    read.warnings.extend(setup.runtime.memory_warning().filter(|_| task.key == 0));
    let aggregator = counted.into_aggregator().ok_or_else(|| usage_error("no columns are named"))?;
    let summary = pack(aggregator, task.key as u64, outbox)?;
    task.reply(&MapperSummary { read, checksum_of_rows, ..summary }, outbox)
}

fn pack(mut aggregator: Aggregator, mapper: u64, outbox: &mut Outbox) -> Result<MapperSummary, Error> {
    let setup = aggregator.setup.clone();
    let packer = Mutex::new(Packer::new(mapper, setup.runtime.memory.clone()));
    let sections = aggregator.answers(&setup.evaluator(), |subject: Subject, counts: CountsView| {
        counts.as_tally(|view| {
            let section = Section::new(subject.column, SliceId::of(subject.slice)?);
            lock(&packer).add(section, view)?;
            if let Some(costs) = subject.costs {
                lock(&packer).add(section.of_costs(), costs)?;
            }
            Ok((name_of(subject.slice, &setup.job), view.row_counts))
        })
    })?;
    let packer = packer.into_inner().unwrap_or_else(PoisonError::into_inner);
    let Parcels { parcels, sample, checksum } = packer.finish()?;
    parcels.into_iter().for_each(|message| outbox.post(Letter { kind: Kind::Parcel, key: mapper, message }));
    let mut summary = MapperSummary { sample, checksum, ..MapperSummary::default() };
    for (name, row_counts) in sections {
        match name {
            None => summary.wholes.push(row_counts),
            Some(name) => _ = summary.slices.insert(name, [row_counts.negatives, row_counts.positives]),
        }
    }
    Ok(summary)
}

/// `None` for the whole population.
fn name_of(slice: &Slice, job: &Job) -> Option<SliceName> {
    let is_its = |columns: &Vec<String>| slice.values().map(|(column, _)| column).eq(columns);
    let slicing = job.head.slices.iter().position(is_its)?;
    Some((slicing, slice.values().map(|(_, value)| value.map(str::to_owned)).collect()))
}

/// Chunks, end to end.
struct ChunkReader<I: Iterator> {
    chunks: I,
    current: Option<io::Cursor<I::Item>>,
}

impl<I: Iterator<Item: AsRef<[u8]>>> Read for ChunkReader<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.as_mut().map_or(Ok(0), |chunk| chunk.read(buffer))?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(chunk) = self.chunks.next() else { return Ok(0) };
            self.current = Some(io::Cursor::new(chunk));
        }
    }
}
