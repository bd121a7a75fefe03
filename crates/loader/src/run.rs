//! One read of all the inputs: what its threads share, and how the first fault stops them.

use std::io::Read;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bineval_core::{SliceBook, lock};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::discover::{Part, discover, first_repeat, table_warning};
use crate::error::{Error, Fault};
use crate::names::{Wanted, wanted};
use crate::values::{Cell, Filter, LabelBook, LabelsSeen, Marks};
use crate::{Request, Rows, Table, format};

pub type SinkError = Box<dyn std::error::Error + Send + Sync>;

/// It is called on any thread and in any order. `share` is how much of the input has been read.
pub trait Sink: Sync {
    fn take_rows(&self, rows: &Rows, share: Option<f64>) -> Result<(), SinkError>;

    fn take_state(&self, state: &mut dyn Read, share: Option<f64>) -> Result<(), SinkError>;
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Summary {
    pub files: u64,
    pub rows_dropped: u64,
    pub warnings: Vec<String>,
    pub labels: LabelsSeen,
}

impl Summary {
    pub fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.rows_dropped += other.rows_dropped;
        self.warnings.extend(other.warnings);
        self.labels.merge(other.labels);
    }
}

pub(crate) struct Run<'a> {
    pub(crate) request: &'a Request,
    pub(crate) wanted: Vec<Wanted>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) labels: LabelBook,
    pub(crate) slices: &'a SliceBook,
    pub(crate) rows_dropped: AtomicU64,
    sink: &'a dyn Sink,
    bytes_read: AtomicU64,
    total_bytes: Option<u64>,
    failure: Mutex<Option<Failure>>,
}

struct Failure {
    part: usize,
    position: u64,
    error: Error,
}

/// The read of one file.
pub(crate) struct Reading<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) part: &'a Part,
    pub(crate) marks: Mutex<Marks>,
    index: usize,
}

/// Gives `sink` every row, or returns an error. After an error it may have been given some.
pub fn load(request: &Request, slices: &SliceBook, sink: &dyn Sink) -> Result<Summary, Error> {
    let (mut parts, mut summary) = list(request)?;
    parts.extend(request.table.as_ref().map(|_| Table::part()));
    summary.merge(read_parts(request, &parts, format::read, slices, sink)?);
    summary.warnings.extend(summary.labels.check(request)?);
    Ok(summary)
}

pub(crate) fn filters(request: &Request) -> Result<Vec<Filter>, Error> {
    Ok(request.filters.iter().map(|text| Filter::parse(text)).collect::<Result<_, _>>()?)
}

/// The files to read, and what can be said without opening them.
pub(crate) fn list(request: &Request) -> Result<(Vec<Part>, Summary), Error> {
    let filters = filters(request)?;
    if request.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        return Err(Fault::Usage(
            "--separator must be an ASCII character other than a quote or a line break".to_owned(),
        )
        .into());
    }
    let mut parts = discover(&request.inputs)?;
    parts.retain(|part| !is_pruned(part, &filters));
    let repeat = first_repeat(&parts)
        .map(|path| format!("{} is named more than once, and counts each time", path.display()));
    let warnings = repeat.into_iter().chain(table_warning(&request.inputs)).collect();
    let summary = Summary { files: parts.len() as u64, warnings, ..Summary::default() };
    Ok((parts, summary))
}

pub(crate) fn read_parts(
    request: &Request,
    parts: &[Part],
    read_part: impl Fn(&Reading) -> Result<(), Error> + Sync,
    slices: &SliceBook,
    sink: &dyn Sink,
) -> Result<Summary, Error> {
    let filters = filters(request)?;
    let run = Run {
        request,
        wanted: wanted(request, &filters),
        filters,
        labels: LabelBook::new(request)?,
        slices,
        rows_dropped: AtomicU64::new(0),
        sink,
        bytes_read: AtomicU64::new(0),
        total_bytes: parts.iter().map(|part| part.len).sum(),
        failure: Mutex::new(None),
    };
    let read = |(index, part)| {
        let reading = Reading { run: &run, part, marks: Mutex::default(), index };
        if let Err(error) = read_part(&reading).and_then(|()| lock(&reading.marks).check()) {
            reading.fail(u64::MAX, error);
        }
    };
    let mut remaining = parts.iter().enumerate().take_while(|_| lock(&run.failure).is_none());
    if !request.names_columns() {
        // The first state then decides what the rest must hold, so it must not be a race.
        remaining.by_ref().take(1).for_each(read);
    }
    remaining.par_bridge().for_each(read);
    if let Some(failure) = lock(&run.failure).take() {
        return Err(failure.error);
    }
    Ok(Summary {
        rows_dropped: run.rows_dropped.load(Relaxed),
        labels: run.labels.seen(),
        ..Summary::default()
    })
}

fn is_pruned(part: &Part, filters: &[Filter]) -> bool {
    filters.iter().any(|filter| {
        part.partition(&filter.column)
            .is_some_and(|index| !filter.keeps(&Cell::of_partition(&part.partitions[index].1)))
    })
}

impl Reading<'_> {
    /// Works through tasks, each with its ascending position in the file, until one fails.
    ///
    /// A failure is recorded in the run. Earlier tasks of the same file still finish, so that the
    /// fault reported is the file's first, whatever the threads do.
    pub(crate) fn in_parallel<T: Send>(
        &self,
        tasks: impl Iterator<Item = (u64, Result<T, Error>)> + Send,
        work: impl Fn(T) -> Result<(), Error> + Sync,
    ) {
        let mut is_broken = false;
        let tasks = tasks.take_while(move |(position, task)| {
            !std::mem::replace(&mut is_broken, task.is_err()) && !self.is_stopped_at(*position)
        });
        let perform = |(position, task): (u64, Result<T, Error>)| {
            if let Err(error) = task.and_then(&work) {
                self.fail(position, error);
            }
        };
        // A bridge wakes the whole pool, which costs more than a small file does.
        if tasks.size_hint().1 == Some(1) {
            tasks.for_each(perform)
        } else {
            tasks.par_bridge().for_each(perform)
        }
    }

    fn is_stopped_at(&self, position: u64) -> bool {
        lock(&self.run.failure)
            .as_ref()
            .is_some_and(|failure| failure.part != self.index || failure.position <= position)
    }

    fn fail(&self, position: u64, error: Error) {
        let mut failure = lock(&self.run.failure);
        if failure.as_ref().is_none_or(|first| first.part == self.index && position < first.position) {
            *failure = Some(Failure { part: self.index, position, error: error.in_file(&self.part.path) });
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.run.bytes_read.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn deliver(&self, rows: &Rows) -> Result<(), Error> {
        self.run.sink.take_rows(rows, self.share()).map_err(|error| Fault::Sink(error).into())
    }

    pub(crate) fn deliver_state(&self, state: &mut dyn Read) -> Result<(), Error> {
        if !self.run.filters.is_empty() {
            return Err(Fault::Usage("--where needs rows, and this is a saved state".to_owned()).into());
        }
        self.run.request.check_stop()?;
        self.run.sink.take_state(state, self.share()).map_err(|error| Fault::State(error).into())
    }

    fn share(&self) -> Option<f64> {
        self.run.total_bytes.map(|total| (self.run.bytes_read.load(Relaxed) as f64 / total as f64).min(1.0))
    }
}
