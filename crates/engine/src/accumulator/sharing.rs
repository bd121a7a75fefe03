//! Accumulators that ask for the same threads, memory and spill folder have one runtime between them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use bineval_core::lock;
use bineval_model::{Backend, Error};

use super::counted::Counted;
use crate::RunContext;
use crate::job::Job;
use crate::runtime::Runtime;

/// Each of them takes megabytes for every thread, so the others free theirs after each count.
const MOST_WITH_BUFFERS: usize = 4;

static RUNTIMES: Mutex<Vec<Weak<SharedRuntime>>> = Mutex::new(Vec::new());

pub(super) struct SharedRuntime {
    key: RuntimeKey,
    pub(super) runtime: Arc<Runtime>,
    members: Mutex<Vec<Weak<Mutex<Counted>>>>,
    /// Each accumulator that keeps its buffers holds a clone.
    buffer_permit: Arc<()>,
}

#[derive(PartialEq)]
struct RuntimeKey {
    /// The child of a fork has none of its parent's threads.
    process: u32,
    threads: Option<usize>,
    memory: Option<u64>,
    spill_dir: Option<PathBuf>,
}

impl SharedRuntime {
    pub(super) fn for_job(job: &Job) -> Result<Arc<Self>, Error> {
        let resources = &job.request.resources;
        let key = RuntimeKey {
            process: std::process::id(),
            threads: resources.threads,
            memory: resources.memory,
            spill_dir: resources.spill_dir.clone(),
        };
        let open = |key| {
            let runtime = Runtime::open(job, &RunContext::default())?.into();
            Ok(Arc::new(Self { key, runtime, members: Mutex::default(), buffer_permit: Arc::default() }))
        };
        // An idle accumulator holds a slot of a device's ring, which would leave others none.
        if resources.backend == Backend::Gpu {
            return open(key);
        }
        let find = |runtimes: &[Weak<Self>], key: &RuntimeKey| {
            runtimes.iter().filter_map(Weak::upgrade).find(|shared| shared.key == *key)
        };
        if let Some(shared) = find(&lock(&RUNTIMES), &key) {
            return Ok(shared);
        }
        // Opened without the lock, since a fork meanwhile would leave that locked in the child.
        let opened = open(key)?;
        let mut runtimes = lock(&RUNTIMES);
        runtimes.retain(|shared| shared.strong_count() > 0);
        Ok(find(&runtimes, &opened.key).unwrap_or_else(|| {
            runtimes.push(Arc::downgrade(&opened));
            opened
        }))
    }

    pub(super) fn join(&self, member: &Arc<Mutex<Counted>>) {
        let mut members = lock(&self.members);
        if members.len() == members.capacity() {
            members.retain(|member| member.strong_count() > 0);
        }
        members.push(Arc::downgrade(member));
    }

    pub(super) fn buffer_permit(&self) -> Option<Arc<()>> {
        (Arc::strong_count(&self.buffer_permit) <= MOST_WITH_BUFFERS).then(|| self.buffer_permit.clone())
    }

    /// Has the idle members spill what they took beyond their share while there was room.
    pub(super) fn make_room(&self) {
        if !self.runtime.memory.is_overfull() {
            return;
        }
        let members = Vec::from_iter(lock(&self.members).iter().filter_map(Weak::upgrade));
        for member in members {
            // One that is in use spills by itself.
            if let Ok(mut counted) = member.try_lock() {
                counted.spill_if_needed();
            }
        }
    }
}
