//! A read that is divided among processes. Each takes a task of files, or a stream of its own.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Mutex;

use bineval_core::lock;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Fault};
use crate::input::{read_listed, read_parts};
use crate::listing::Listing;
use crate::part::Part;
use crate::run::{FileRead, WholeRead};
use crate::{FileVersion, ReadOptions, Sink, Summary, format, remote};

/// Large tasks shuffle less, since their equal scores collapse. Larger ones than this cost too much to retry.
const MOST_TASK_BYTES: u64 = 1 << 30;
/// Opening a file takes about as long as reading this much.
const OPENING_BYTES: u64 = 64 << 10;

/// Files, or some row groups of them.
#[derive(Serialize, Deserialize)]
pub struct Task(Listing);

impl Task {
    /// For the process that listed the files, once all tasks are done. A worker cannot tell a change from a copy.
    pub fn check_unchanged(&self) -> Result<(), bineval_model::Error> {
        match self.0.parts.iter().find(|part| part.has_changed()) {
            Some(part) => Err(Error::from(Fault::Changed).in_file(&part.path).into()),
            None => Ok(()),
        }
    }
}

/// Tasks of like size that hold each row once, enough for `workers` if the files allow, and never none.
pub fn divide(
    paths: &[PathBuf],
    options: &ReadOptions,
    workers: usize,
) -> Result<(Vec<Task>, Summary), bineval_model::Error> {
    let (Listing { parts, tables }, summary) = Listing::of_inputs(paths, options)?;
    let new_task = || Task(Listing { parts: Vec::new(), tables: tables.clone() });
    let total: u64 = parts.iter().map(|part| part.size().unwrap_or(0) + OPENING_BYTES).sum();
    let workers = workers.max(1) as u64;
    let target = total.div_ceil(total.div_ceil(MOST_TASK_BYTES).max(1).next_multiple_of(workers));
    let mut tasks = vec![new_task()];
    let mut before = 0;
    let mut last_place = None;
    for part in &parts {
        for (portion, bytes) in portions(part, target, options).map_err(|error| error.in_file(&part.path))? {
            // A portion goes to the task that its middle falls in, so that no error builds up.
            let place = (before + bytes / 2) / target;
            if last_place.replace(place).is_some_and(|last| last != place) {
                tasks.push(new_task());
            }
            if let Some(task) = tasks.last_mut() {
                task.0.parts.push(portion);
            }
            before += bytes;
        }
    }
    Ok((tasks, summary))
}

/// Each with its share of the work. Their paths are absolute, since a worker starts in another folder.
fn portions(part: &Part, target: u64, options: &ReadOptions) -> Result<Vec<(Part, u64)>, Error> {
    let len =
        part.size().ok_or_else(|| Fault::Usage("a cluster needs files, and this is a pipe".to_owned()))?;
    let path = if part.object.is_some() { part.path.clone() } else { std::path::absolute(&part.path)? };
    let bytes = len + OPENING_BYTES;
    let is_parquet =
        || if part.object.is_some() { remote::is_parquet(part, options) } else { format::is_parquet(&path) };
    let count = if bytes > target && is_parquet()? { bytes.div_ceil(target) } else { 1 };
    let portion = |own| Part { path: path.clone(), portion: Some((own, count)), ..part.clone() };
    Ok((0..count).map(|own| (portion(own), bytes / count)).collect())
}

/// Like [`crate::load`]. The caller merges the summaries of all tasks, and then concludes.
pub fn load_task(
    task: &Task,
    options: &ReadOptions,
    sink: &dyn Sink,
) -> Result<Summary, bineval_model::Error> {
    let parts = task
        .0
        .parts
        .iter()
        .map(|part| as_seen_here(part).map_err(|error| Error::from(error).in_file(&part.path)));
    let listing = Listing { parts: parts.collect::<Result<_, _>>()?, tables: task.0.tables.clone() };
    Ok(read_listed(&WholeRead::new(options, &listing, sink)?, format::read)?)
}

/// Each machine may have a copy of its own, of which only the size is sure to agree with the listing.
fn as_seen_here(listed: &Part) -> io::Result<Part> {
    if listed.object.is_some() {
        return Ok(listed.clone());
    }
    let (kind, problem) = match listed.path.metadata() {
        Ok(found) if Some(found.len()) == listed.size() => {
            return Ok(Part { version: Some(FileVersion::of(&found)), ..listed.clone() });
        }
        Ok(_) => (io::ErrorKind::InvalidData, "it has another size here than where it was listed".to_owned()),
        Err(error) => (error.kind(), error.to_string()),
    };
    Err(io::Error::new(kind, format!("{problem}. Every worker must see the same files, unchanged")))
}

/// Like [`load_task`], for the contents of one file. Errors call it `name`.
pub fn load_stream(
    name: &str,
    stream: impl Read + Send,
    options: &ReadOptions,
    sink: &dyn Sink,
) -> Result<Summary, bineval_model::Error> {
    let stream = Mutex::new(stream);
    let read = |file: &FileRead| format::read_stream(file, Box::new(&mut *lock(&stream)), 0);
    let listing = Listing::of_one(Part { path: name.into(), ..Part::default() });
    Ok(read_parts(&WholeRead::new(options, &listing, sink)?, read)?)
}
