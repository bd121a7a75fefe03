//! What the threads of one read share, and how the first fault stops them.

use std::io::Read;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, OnceLock};

use bineval_core::provenance::{self, Provenance};
use bineval_core::{KeyedRows, SliceIndex, lock};
use bineval_model::parameter::{JOIN, WHERE};

use crate::decode::{Decoded, Projection};
use crate::error::{Error, Fault};
use crate::filter::{Filter, FilterEvidence, parse_filters};
use crate::listing::Listing;
use crate::names::{Binding, Wanted, wanted};
use crate::part::Part;
use crate::spares::Spares;
use crate::summary::{Contents, Contributor};
use crate::values::{DecimalMarks, KnownSlices, LabelClassifier};
use crate::{ReadOptions, Summary, fingerprint};

/// It is called on any thread and in any order. `share` is how much of the input has been read.
pub trait Sink: Sync {
    /// Numbers the slices of the rows that it is given.
    fn slice_index(&self) -> &SliceIndex;

    fn take_rows(&self, rows: KeyedRows, share: Option<f64>) -> Result<(), bineval_model::Error>;

    /// Returns where the state's rows came from, unless it is too old to say.
    fn take_state(
        &self,
        state: &mut dyn Read,
        share: Option<f64>,
    ) -> Result<Option<Provenance>, bineval_model::Error>;

    /// Until it does, files are read one at a time, so that which of them decides is not a race.
    fn knows_its_columns(&self) -> bool {
        true
    }
}

/// Takes the decoded rows of one side of a join, on any thread.
pub(crate) trait SideOutput: Sync {
    /// `order` ascends with the rows of the side.
    fn take<'a>(
        &self,
        file: &'a FileRead,
        binding: &'a Binding,
        order: Vec<u64>,
        decoded: Decoded<'a>,
    ) -> Result<(), Error>;
}

/// What becomes of the files of a read.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    Sink,
    Side(&'a dyn SideOutput),
    /// The read fails at the first file whose columns are known, and leaves their names here.
    Names(&'a Mutex<Option<Vec<String>>>),
}

/// The read of all the inputs.
pub(crate) struct WholeRead<'a> {
    pub(crate) options: &'a ReadOptions,
    pub(crate) listing: &'a Listing,
    pub(crate) wanted: Vec<Wanted>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) evidence: Mutex<Vec<FilterEvidence>>,
    pub(crate) labels: LabelClassifier,
    /// A thread's, for each slicing.
    pub(crate) known_slices: Spares<Vec<KnownSlices>>,
    pub(crate) rows_dropped: AtomicU64,
    pub(crate) sink: &'a dyn Sink,
    pub(crate) destination: Destination<'a>,
    /// The members of archives, less one for each archive.
    pub(crate) further_files: AtomicU64,
    files_begun: AtomicU64,
    bytes_read: AtomicU64,
    total_bytes: Option<u64>,
    contributors: Mutex<Vec<Contributor>>,
    failure: Mutex<Option<FirstFailure>>,
}

struct FirstFailure {
    file: u64,
    position: u64,
    error: Error,
}

/// The read of one file.
pub(crate) struct FileRead<'a> {
    pub(crate) run: &'a WholeRead<'a>,
    pub(crate) part: &'a Part,
    pub(crate) marks: Mutex<DecimalMarks>,
    /// Whether any row met the conditions. A file without one cannot be counted twice.
    pub(crate) has_rows: AtomicBool,
    /// Set for a text file, for its fingerprint.
    pub(crate) samples: OnceLock<Vec<u32>>,
    /// Its place in the listing, or in its archive.
    pub(crate) index: usize,
    archive: Option<&'a FileRead<'a>>,
    id: u64,
}

impl<'a> WholeRead<'a> {
    pub(crate) fn new(
        options: &'a ReadOptions,
        listing: &'a Listing,
        sink: &'a dyn Sink,
    ) -> Result<Self, Error> {
        let filters = parse_filters(&options.columns)?;
        Ok(Self {
            options,
            listing,
            wanted: wanted(&options.columns, &filters),
            evidence: vec![FilterEvidence::default(); filters.len()].into(),
            filters,
            labels: LabelClassifier::new(options),
            known_slices: Spares::default(),
            rows_dropped: AtomicU64::new(0),
            sink,
            destination: Destination::Sink,
            further_files: AtomicU64::new(0),
            files_begun: AtomicU64::new(0),
            bytes_read: AtomicU64::new(0),
            total_bytes: listing.parts.iter().map(Part::size).sum(),
            contributors: Mutex::default(),
            failure: Mutex::new(None),
        })
    }

    /// The same read, of these columns for a join. Conditions are left for the joined rows.
    pub(crate) fn for_join(self, wanted: Vec<Wanted>, destination: Destination<'a>) -> Self {
        Self { wanted, destination, filters: Vec::new(), evidence: Mutex::default(), ..self }
    }

    /// Otherwise which file decides something would be a race.
    pub(crate) fn may_read_files_at_once(&self) -> bool {
        self.sink.knows_its_columns() && !matches!(self.destination, Destination::Names(_))
    }

    /// `index` is the file's place among those of this read.
    pub(crate) fn begin_file(
        &'a self,
        index: usize,
        part: &'a Part,
        archive: Option<&'a FileRead<'a>>,
    ) -> FileRead<'a> {
        FileRead {
            run: self,
            part,
            marks: Mutex::default(),
            has_rows: AtomicBool::new(false),
            samples: OnceLock::new(),
            index,
            archive,
            id: self.files_begun.fetch_add(1, Relaxed),
        }
    }

    pub(crate) fn projection(&'a self, part: &'a Part) -> Projection<'a> {
        let table = self.listing.table_of(part);
        let names_found = if let Destination::Names(names) = self.destination { Some(names) } else { None };
        Projection {
            names_found,
            options: self.options,
            wanted: &self.wanted,
            filters: &self.filters,
            part,
            table,
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        lock(&self.failure).is_some()
    }

    pub(crate) fn finish(&self) -> Result<Summary, Error> {
        if let Some(failure) = lock(&self.failure).take() {
            return Err(failure.error);
        }
        Ok(Summary {
            files: self.further_files.load(Relaxed),
            rows_dropped: self.rows_dropped.load(Relaxed),
            labels: self.labels.seen(),
            evidence: std::mem::take(&mut lock(&self.evidence)),
            contributors: std::mem::take(&mut lock(&self.contributors)),
            ..Summary::default()
        })
    }
}

impl<'a> FileRead<'a> {
    pub(crate) fn projection(&self) -> Projection<'a> {
        self.run.projection(self.part)
    }

    /// Its place in the listing, and then in each archive that it is in.
    pub(crate) fn order(&self) -> Vec<u64> {
        let mut order = self.archive.map(FileRead::order).unwrap_or_default();
        order.push(self.index as u64);
        order
    }

    pub(crate) fn finish(&self, outcome: Result<(), Error>) {
        // A file that was cut meanwhile may have looked whole, or failed with a misleading fault.
        if self.part.has_changed() {
            self.fail(0, Fault::Changed.into());
        } else if let Err(error) = outcome.and_then(|()| lock(&self.marks).check()) {
            self.fail(u64::MAX, error);
        } else if let Some(archive) = self.archive {
            // A state remembers the archive, which stands for all its members.
            archive.has_rows.fetch_or(self.has_rows.load(Relaxed), Relaxed);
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

    pub(crate) fn is_stopped_at(&self, position: u64) -> bool {
        lock(&self.run.failure)
            .as_ref()
            .is_some_and(|failure| failure.file != self.id || failure.position <= position)
    }

    pub(crate) fn fail(&self, position: u64, error: Error) {
        let mut failure = lock(&self.run.failure);
        if failure.as_ref().is_none_or(|first| first.file == self.id && position <= first.position) {
            *failure = Some(FirstFailure { file: self.id, position, error: error.in_file(&self.part.path) });
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.run.bytes_read.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn deliver(&self, rows: KeyedRows) -> Result<(), Error> {
        self.run.sink.take_rows(rows, self.share()).map_err(|error| Fault::Sink(error).into())
    }

    pub(crate) fn deliver_state(&self, state: &mut dyn Read) -> Result<(), Error> {
        if !matches!(self.run.destination, Destination::Sink) {
            return Err(Fault::Usage(format!("{JOIN} needs rows, and this is a saved state")).into());
        }
        if !self.run.filters.is_empty() {
            return Err(Fault::Usage(format!("{WHERE} needs rows, and this is a saved state")).into());
        }
        self.run.options.cancellation.check()?;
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
