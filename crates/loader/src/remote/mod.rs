//! Fetches files from stores ahead of the threads that decode them, within a bound on memory.
//!
//! Fetchers open the next files, and start on the first bytes that will be needed of each. A decoder that takes one
//! group of bytes has the next ones started. If no fetcher has begun what it needs, it fetches that itself, so it never
//! waits for work that is further ahead.

mod groups;
mod open;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, OnceLock, Weak};
use std::thread;

use bineval_core::lock;
use bineval_model::Cancellation;
use bineval_stores::{REQUESTS_AT_ONCE, Stores};

use self::groups::RangeRequest;
pub(crate) use self::open::{Opened, is_parquet};
use crate::error::Error;
use crate::run::WholeRead;

/// Enough to keep every fetcher busy with small files.
const FILES_AHEAD: usize = 2 * REQUESTS_AT_ONCE;
/// A thread decodes this in about the time that a store takes to answer twice.
const AHEAD_BYTES_PER_THREAD: u64 = 32 << 20;

/// A footer takes about this many times its bytes once it is parsed.
const FOOTER_GROWTH: u64 = 4;

enum FetchJob {
    Open(usize),
    /// It is gone if its decoder has fetched it meanwhile.
    Fetch(Weak<RangeRequest>),
    Stop,
}

#[derive(Clone, Copy)]
struct FetchLimits {
    /// For all the files that are not being read yet.
    ahead_of_files: u64,
    /// For each file, beyond the groups that are being decoded.
    ahead_in_a_file: u64,
    /// A file with a larger footer is opened only when it is taken.
    footer_ahead: u64,
    /// A larger group goes to disk.
    group_in_memory: u64,
}

pub(crate) struct Fetchers<'a> {
    run: &'a WholeRead<'a>,
    stores: Stores,
    limits: FetchLimits,
    jobs: Sender<FetchJob>,
    /// For each file of the listing.
    opened: Vec<OnceLock<Slot>>,
    ahead: Mutex<Ahead>,
}

/// It is empty if its file is taken, or has not been opened ahead.
type Slot = Mutex<Option<Result<Opened, Error>>>;

/// Places in the listing, and what has been started of the files that are not taken yet.
#[derive(Default)]
struct Ahead {
    next_to_take: usize,
    next_to_start: usize,
    next_to_open: usize,
    started_bytes: VecDeque<(usize, u64)>,
}

pub(crate) fn with_fetchers<T>(run: &WholeRead, read: impl FnOnce(&Fetchers) -> T) -> T {
    let (jobs, queue) = mpsc::channel();
    let (queue, done) = (Mutex::new(queue), Cancellation::default());
    let fetchers = Fetchers {
        run,
        stores: run.options.stores().stopped_by(&done),
        limits: FetchLimits::of(run),
        jobs,
        opened: run.listing.parts.iter().map(|_| OnceLock::new()).collect(),
        ahead: Mutex::default(),
    };
    thread::scope(|scope| {
        let _stop = StopOnDrop { jobs: &fetchers.jobs, done: &done };
        for _ in 0..REQUESTS_AT_ONCE {
            // With fewer threads it is only slower.
            let _ = thread::Builder::new().spawn_scoped(scope, || fetchers.work(&queue));
        }
        read(&fetchers)
    })
}

struct StopOnDrop<'a> {
    jobs: &'a Sender<FetchJob>,
    done: &'a Cancellation,
}

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.done.cancel();
        (0..REQUESTS_AT_ONCE).for_each(|_| drop(self.jobs.send(FetchJob::Stop)));
    }
}

impl FetchLimits {
    fn of(run: &WholeRead) -> Self {
        let (threads, share) = (rayon::current_num_threads() as u64, run.options.memory.limit() as u64 / 16);
        let ahead = share.min(threads * AHEAD_BYTES_PER_THREAD);
        let files_at_once = threads.min(run.listing.parts.len() as u64).max(1);
        Self {
            ahead_of_files: ahead,
            footer_ahead: ahead / FILES_AHEAD as u64 / FOOTER_GROWTH,
            ahead_in_a_file: ahead / files_at_once,
            group_in_memory: share / threads,
        }
    }
}

impl Fetchers<'_> {
    /// Files are taken in about the order of the listing, each once.
    pub(crate) fn take(&self, index: usize) -> Result<Opened, Error> {
        {
            let mut ahead = lock(&self.ahead);
            ahead.next_to_take = ahead.next_to_take.max(index + 1);
        }
        self.advance();
        let opened_ahead = lock(self.opened[index].get_or_init(Slot::default)).take();
        opened_ahead.unwrap_or_else(|| open::open(self, index))
    }

    fn work(&self, queue: &Mutex<Receiver<FetchJob>>) {
        let next = || lock(queue).recv().unwrap_or(FetchJob::Stop);
        loop {
            match next() {
                FetchJob::Stop => return,
                _ if self.stores.is_stopped() => {}
                FetchJob::Open(index) => {
                    self.opened[index].get_or_init(|| open::open_ahead(self, index).transpose().into());
                    self.advance();
                }
                FetchJob::Fetch(piece) => piece.upgrade().iter().for_each(|piece| piece.fetch()),
            }
        }
    }

    /// Starts what there is room for.
    fn advance(&self) {
        let parts = &self.run.listing.parts;
        let ahead = &mut *lock(&self.ahead);

        ahead.next_to_start = ahead.next_to_start.max(ahead.next_to_take);
        ahead.started_bytes.retain(|&(index, _)| index >= ahead.next_to_take);
        while ahead.next_to_start < parts.len()
            && ahead.started_bytes.iter().map(|(_, bytes)| bytes).sum::<u64>() < self.limits.ahead_of_files
        {
            let index = ahead.next_to_start;
            if parts[index].object.is_some() {
                let Some(opened) = self.opened[index].get() else { break };
                let bytes = lock(opened).iter().flatten().map(Opened::start).sum();
                ahead.started_bytes.push_back((index, bytes));
            }
            ahead.next_to_start += 1;
        }
        let end = parts.len().min(ahead.next_to_take + FILES_AHEAD);
        for index in
            (ahead.next_to_open.max(ahead.next_to_take)..end).filter(|&index| parts[index].object.is_some())
        {
            drop(self.jobs.send(FetchJob::Open(index)));
        }
        ahead.next_to_open = end;
    }
}
