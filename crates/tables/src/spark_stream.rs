//! The log of Spark's streaming file sink: a file for each batch, of which every tenth or so has all the earlier ones too.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use bineval_model::{TableFormat, TableVersion};
use bineval_stores::map_in_parallel;
use serde::Deserialize;

use crate::files::{TableFiles, in_file, invalid, percent_decoded};
use crate::{LiveFile, Snapshot};

const LOG: &str = "_spark_metadata";
const COMPACTED: &str = ".compact";

#[derive(Deserialize)]
struct Entry {
    /// An absolute URI.
    path: String,
    size: u64,
    action: String,
}

pub(crate) fn read(files: &TableFiles) -> io::Result<Snapshot> {
    let names = files.names_in(LOG)?;
    let batch_of = |name: &String| name.trim_end_matches(COMPACTED).parse::<u32>().ok();
    let batches = BTreeSet::from_iter(names.iter().filter_map(batch_of));
    let compacted = names.iter().filter(|name| name.ends_with(COMPACTED)).filter_map(batch_of).max();
    let mut logs = Vec::new();
    for batch in batches.last().into_iter().flat_map(|&last| compacted.unwrap_or(0)..=last) {
        if !batches.contains(&batch) {
            return Err(invalid(format!("{LOG} lacks batch {batch}")));
        }
        let ending = if Some(batch) == compacted { COMPACTED } else { "" };
        logs.push(files.under_root(&format!("{LOG}/{batch}{ending}")));
    }
    let read_log = |log: &PathBuf| entries(&files.read(log)?).map_err(|error| in_file(log, error));
    let mut live = Vec::<LiveFile>::new();
    for entry in map_in_parallel(&logs, read_log)?.into_iter().flatten() {
        let path = where_it_lies(files, &percent_decoded(&entry.path));
        match entry.action.as_str() {
            "add" => live.push(LiveFile { path, size: entry.size, ..LiveFile::default() }),
            "delete" => live.retain(|file| file.path != path),
            other => return Err(invalid(format!("it has the unknown action {other:?}"))),
        }
    }
    let version = batches
        .last()
        .map(|&last| TableVersion { format: TableFormat::SparkStreaming, version: last.into() });
    Ok(Snapshot { version, columns: None, files: live, delete_files: Vec::new() })
}

fn entries(log: &[u8]) -> io::Result<Vec<Entry>> {
    let mut lines = log.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    if lines.next() != Some(b"v1") {
        return Err(invalid("it does not start with v1"));
    }
    lines.map(|line| serde_json::from_slice(line).map_err(invalid)).collect()
}

/// The folder may have been moved since. The sink writes nothing but partitions between it and a file.
fn where_it_lies(files: &TableFiles, logged: &str) -> PathBuf {
    let is_partition = |name: &&str| name.contains('=');
    let mut names = logged.rsplit('/');
    let mut relative = Vec::from_iter(names.next());
    relative.extend(names.take_while(is_partition));
    let root = files.root.canonicalize().unwrap_or_else(|_| files.root.clone());
    let names_of_root = root.iter().rev().filter_map(|name| name.to_str());
    // The root's own name may look like a partition too.
    let partitions_of_root = Vec::from_iter(names_of_root.take_while(is_partition));
    for own in partitions_of_root.iter().rev() {
        relative.pop_if(|outermost| outermost == own);
    }
    relative.reverse();
    files.under_root(&relative.join("/"))
}
