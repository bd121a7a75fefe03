//! One read of all the inputs: what its threads share, and how the first fault stops them.

use std::io::Read;
use std::sync::Mutex;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use bineval_core::provenance::{self, Provenance};
use bineval_core::{SliceIndex, lock};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::discover::{Part, check_distinct, discover};
use crate::error::{Error, Fault};
use crate::filter::{Filter, Findings};
use crate::names::{Wanted, wanted};
use crate::summary::{Contents, Contributor};
use crate::values::{Cell, Column, DecimalMarks, LabelClassifier};
use crate::{FileVersion, Request, Rows, Summary, Table, fingerprint, format};

pub type SinkError = Box<dyn std::error::Error + Send + Sync>;

/// It is called on any thread and in any order. `share` is how much of the input has been read.
pub trait Sink: Sync {
    fn take_rows(&self, rows: &Rows, share: Option<f64>) -> Result<(), SinkError>;

    /// Returns where the state's rows came from, unless it is too old to say.
    fn take_state(&self, state: &mut dyn Read, share: Option<f64>) -> Result<Option<Provenance>, SinkError>;

    /// Until it does, files are read one at a time, so that which of them decides is not a race.
    fn knows_its_columns(&self) -> bool {
        true
    }
}

pub(crate) struct Run<'a> {
    pub(crate) request: &'a Request,
    pub(crate) wanted: Vec<Wanted>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) findings: Mutex<Vec<Findings>>,
    pub(crate) labels: LabelClassifier,
    pub(crate) slices: &'a SliceIndex,
    pub(crate) rows_dropped: AtomicU64,
    sink: &'a dyn Sink,
    bytes_read: AtomicU64,
    total_bytes: Option<u64>,
    contributors: Mutex<Vec<Contributor>>,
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
    pub(crate) marks: Mutex<DecimalMarks>,
    /// Whether any row met the conditions. A file without one cannot be counted twice.
    pub(crate) has_rows: AtomicBool,
    /// Set for a text file, for its fingerprint.
    pub(crate) samples: OnceLock<Vec<u32>>,
    index: usize,
}

/// Gives `sink` every row, or returns an error. After an error it may have been given some.
pub fn load(request: &Request, slices: &SliceIndex, sink: &dyn Sink) -> Result<(Summary, Provenance), Error> {
    let (mut parts, mut summary) = list(request)?;
    parts.extend(request.table.as_ref().map(|_| Table::part()));
    summary.merge(read_parts(request, &parts, format::read, slices, sink)?);
    let provenance = summary.conclude(request)?;
    Ok((summary, provenance))
}

/// The files to read, and what can be said without opening them.
pub(crate) fn list(request: &Request) -> Result<(Vec<Part>, Summary), Error> {
    request.validate()?;
    let filters = request.parsed_filters()?;
    let mut findings = vec![Findings::default(); filters.len()];
    let mut parts = discover(request)?;
    parts.retain(|part| !is_pruned(part, &filters, &mut findings));
    if !request.allow_repeats {
        check_distinct(&parts)?;
    }
    let summary = Summary { files: parts.len() as u64, findings, ..Summary::default() };
    Ok((parts, summary))
}

pub(crate) fn read_parts(
    request: &Request,
    parts: &[Part],
    read_part: impl Fn(&Reading) -> Result<(), Error> + Sync,
    slices: &SliceIndex,
    sink: &dyn Sink,
) -> Result<Summary, Error> {
    let filters = request.parsed_filters()?;
    let run = Run {
        request,
        wanted: wanted(request, &filters),
        findings: vec![Findings::default(); filters.len()].into(),
        filters,
        labels: LabelClassifier::new(request),
        slices,
        rows_dropped: AtomicU64::new(0),
        sink,
        bytes_read: AtomicU64::new(0),
        total_bytes: parts.iter().map(Part::size).sum(),
        contributors: Mutex::default(),
        failure: Mutex::new(None),
    };
    let read = |(index, part)| {
        let reading = Reading {
            run: &run,
            part,
            marks: Mutex::default(),
            has_rows: AtomicBool::new(false),
            samples: OnceLock::new(),
            index,
        };
        reading.finish(read_part(&reading));
    };
    let mut remaining = parts.iter().enumerate().take_while(|_| lock(&run.failure).is_none());
    while !sink.knows_its_columns()
        && let Some(part) = remaining.next()
    {
        read(part);
    }
    remaining.par_bridge().for_each(read);
    if let Some(failure) = lock(&run.failure).take() {
        return Err(failure.error);
    }
    Ok(Summary {
        rows_dropped: run.rows_dropped.load(Relaxed),
        labels: run.labels.seen(),
        findings: std::mem::take(&mut lock(&run.findings)),
        contributors: std::mem::take(&mut lock(&run.contributors)),
        ..Summary::default()
    })
}

/// A value that cannot be compared is kept, to be refused when its rows are read.
fn is_pruned(part: &Part, filters: &[Filter], findings: &mut [Findings]) -> bool {
    let mut is_pruned = false;
    for (filter, findings) in filters.iter().zip(findings) {
        let Some(index) = part.partition(&filter.column) else { continue };
        let column = Column::constant(Cell::of_partition(&part.partitions[index].1));
        let mut filter = filter.on_batch(&column, 0..1);
        is_pruned |= matches!(filter.keeps(0, &mut DecimalMarks::default()), Ok(false));
        findings.merge(filter.findings);
    }
    is_pruned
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

    fn finish(&self, outcome: Result<(), Error>) {
        // A file that was cut meanwhile may have looked whole, or failed with a misleading fault.
        if self.part.version.is_some() && FileVersion::at(&self.part.path).ok() != Some(self.part.version) {
            self.fail(0, Fault::Changed.into());
        } else if let Err(error) = outcome.and_then(|()| lock(&self.marks).check()) {
            self.fail(u64::MAX, error);
        } else if self.has_rows.load(Relaxed) {
            let samples = self.samples.get().cloned().unwrap_or_default();
            self.record(Contents::Rows(fingerprint::of_part(self.part, samples)));
        }
    }

    fn record(&self, contents: Contents) {
        lock(&self.run.contributors).push(Contributor {
            number: self.part.number,
            path: self.part.path.clone(),
            contents,
        });
    }

    fn is_stopped_at(&self, position: u64) -> bool {
        lock(&self.run.failure)
            .as_ref()
            .is_some_and(|failure| failure.part != self.index || failure.position <= position)
    }

    fn fail(&self, position: u64, error: Error) {
        let mut failure = lock(&self.run.failure);
        if failure.as_ref().is_none_or(|first| first.part == self.index && position <= first.position) {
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
        let provenance = self.run.sink.take_state(state, self.share()).map_err(Fault::State)?;
        // A state of format 1 does not know its sources, so the file itself stands for them.
        let itself = || provenance::Reading::whole(fingerprint::of_part(self.part, Vec::new()));
        let provenance =
            provenance.unwrap_or_else(|| Provenance { readings: vec![itself()], ..Provenance::default() });
        self.record(Contents::State(provenance));
        Ok(())
    }

    fn share(&self) -> Option<f64> {
        self.run.total_bytes.map(|total| (self.run.bytes_read.load(Relaxed) as f64 / total as f64).min(1.0))
    }
}
