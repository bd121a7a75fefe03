//! The bytes that are needed of one file, in groups that are decoded together, and in pieces of one request each.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};

use bineval_core::lock;
use bineval_core::memory::{Consumer, MemoryPool, Reservation};
use bineval_stores::{Object, ObjectVersion};
use bytes::Bytes;
use positioned_io::{ReadAt, WriteAt};

use super::{FetchJob, FetchLimits, Fetchers};
use crate::source::{ByteSource, temporary_file};

/// One connection to a store gives about 100 MB a second, so a large chunk is fetched over several.
pub(super) const PIECE_BYTES: u64 = 8 << 20;
/// Two ranges with no more than this between them are one request. A wider gap is a column that nobody asked for.
const GAP_BYTES: u64 = 1 << 10;

pub(crate) struct Groups {
    file: Arc<(Object, ObjectVersion)>,
    /// The ranges of each group, ascending and apart.
    ranges: Vec<Vec<Range<u64>>>,
    /// The groups that have been started, which are the first ones. Each is emptied when it is taken.
    started: Mutex<Vec<Option<io::Result<FetchedGroup>>>>,
    limits: FetchLimits,
    jobs: Sender<FetchJob>,
    memory: MemoryPool,
    spill_dir: Option<PathBuf>,
}

struct FetchedGroup {
    pieces: Vec<Arc<RangeRequest>>,
    /// It is as long as the file, with holes where nothing is needed.
    on_disk: Option<Arc<File>>,
    memory: Option<Reservation>,
}

pub(super) struct RangeRequest {
    file: Arc<(Object, ObjectVersion)>,
    range: Range<u64>,
    on_disk: Option<Arc<File>>,
    /// It is locked during the request.
    progress: Mutex<FetchState>,
}

enum FetchState {
    Waiting,
    /// The bytes are empty if they have gone to disk.
    Fetched(io::Result<Bytes>),
    Taken,
}

impl Groups {
    pub(super) fn new(
        fetchers: &Fetchers,
        object: Object,
        version: ObjectVersion,
        groups: impl Iterator<Item = Vec<Range<u64>>>,
    ) -> Self {
        Self {
            ranges: groups.map(|ranges| merged(ranges, version.size)).collect(),
            file: Arc::new((object, version)),
            started: Mutex::default(),
            limits: fetchers.limits,
            jobs: fetchers.jobs.clone(),
            memory: fetchers.run.options.memory.clone(),
            spill_dir: fetchers.run.options.spill_dir.clone(),
        }
    }

    /// Starts the groups before `place`, and as many from there on as may be ahead. Returns the bytes of the latter.
    pub(super) fn start_from(&self, place: usize) -> u64 {
        let mut started = lock(&self.started);
        let mut ahead: u64 = (place..started.len()).map(|group| self.bytes_of(group)).sum();
        while started.len() < self.ranges.len()
            && (started.len() < place || ahead < self.limits.ahead_in_a_file)
        {
            let next = started.len();
            ahead += if next < place { 0 } else { self.bytes_of(next) };
            started.push(Some(self.start(next)));
        }
        ahead
    }

    /// Waits for all the bytes of a group. Each is taken once, in about their order.
    pub(crate) fn take(&self, place: usize) -> io::Result<ByteSource> {
        self.start_from(place + 1);
        let group =
            lock(&self.started)[place].take().ok_or_else(|| io::Error::other("a group was read twice"))?;
        let FetchedGroup { pieces, on_disk, memory } = group?;
        let ranges =
            pieces.iter().map(|piece| Ok((piece.range.start, piece.take()?))).collect::<io::Result<_>>()?;
        match on_disk {
            Some(file) => ByteSource::new(file.try_clone()?),
            None => Ok(ByteSource::fetched(ranges, self.file.1.size, memory)),
        }
    }

    /// For groups that follow each other, from the start of the file.
    pub(crate) fn in_order(self) -> impl Read + Send {
        SequentialReader { groups: self, current: None, next: 0, position: 0 }
    }

    fn bytes_of(&self, group: usize) -> u64 {
        self.ranges[group].iter().map(|range| range.end - range.start).sum()
    }

    fn start(&self, group: usize) -> io::Result<FetchedGroup> {
        let in_memory = usize::try_from(self.bytes_of(group))
            .ok()
            .filter(|&bytes| bytes as u64 <= self.limits.group_in_memory);
        let on_disk = in_memory
            .is_none()
            .then(|| temporary_file(self.spill_dir.as_deref()).map(Arc::new))
            .transpose()?;
        // What goes to disk passes through the memory of every fetcher.
        let most =
            PIECE_BYTES.min(self.limits.group_in_memory / if on_disk.is_some() { 8 } else { 1 }).max(1 << 18);
        let cut = |whole: &Range<u64>| {
            let Range { start, end } = *whole;
            (0..(end - start).div_ceil(most))
                .map(move |place| start + place * most..end.min(start + (place + 1) * most))
        };
        let piece = |range| {
            Arc::new(RangeRequest {
                file: self.file.clone(),
                range,
                on_disk: on_disk.clone(),
                progress: FetchState::Waiting.into(),
            })
        };
        let pieces = Vec::from_iter(self.ranges[group].iter().flat_map(cut).map(piece));
        pieces.iter().for_each(|piece| drop(self.jobs.send(FetchJob::Fetch(Arc::downgrade(piece)))));
        Ok(FetchedGroup {
            pieces,
            on_disk,
            memory: in_memory.map(|bytes| self.memory.reserve(Consumer::Unspillable, bytes)),
        })
    }
}

impl RangeRequest {
    /// Does nothing if another thread has done it, and waits if one is at it.
    pub(super) fn fetch(&self) {
        let mut progress = lock(&self.progress);
        if matches!(*progress, FetchState::Waiting) {
            *progress = FetchState::Fetched(self.request());
        }
    }

    fn take(&self) -> io::Result<Bytes> {
        let progress = std::mem::replace(&mut *lock(&self.progress), FetchState::Taken);
        if let FetchState::Fetched(outcome) = progress { outcome } else { self.request() }
    }

    fn request(&self) -> io::Result<Bytes> {
        let (object, version) = &*self.file;
        let (bytes, _) = object.read(self.range.clone(), version)?;
        match &self.on_disk {
            Some(file) => file.try_clone()?.write_all_at(self.range.start, &bytes).map(|()| Bytes::new()),
            None => Ok(bytes),
        }
    }
}

/// A range that a corrupt footer puts past the end is cut there, and its pages are then found to be missing.
fn merged(mut ranges: Vec<Range<u64>>, size: u64) -> Vec<Range<u64>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged = Vec::<Range<u64>>::new();
    for range in
        ranges.into_iter().map(|range| range.start..range.end.min(size)).filter(|range| !range.is_empty())
    {
        match merged.last_mut() {
            Some(last) if range.start <= last.end + GAP_BYTES => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

struct SequentialReader {
    groups: Groups,
    current: Option<ByteSource>,
    next: usize,
    position: u64,
}

impl Read for SequentialReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.as_ref().map_or(Ok(0), |group| group.read_at(self.position, buffer))?;
            if count > 0 || buffer.is_empty() || self.next == self.groups.ranges.len() {
                self.position += count as u64;
                return Ok(count);
            }
            self.current = None;
            self.current = Some(self.groups.take(self.next)?);
            self.next += 1;
        }
    }
}
