//! Finds a table's current metadata file without its catalog, or says that it cannot be told.

use std::io;
use std::path::PathBuf;

use crate::files::{TableFiles, invalid};

const HINT: &str = "version-hint.text";

pub(super) fn metadata_file(files: &TableFiles) -> io::Result<PathBuf> {
    let in_folder = |name: &str| files.under_root(&format!("metadata/{name}"));
    let mut names = files.names_in("metadata")?;
    let hint = names.iter().any(|name| name == HINT).then(|| files.read(&in_folder(HINT))).transpose()?;
    let hint = String::from_utf8_lossy(&hint.unwrap_or_default()).trim().to_owned();
    names.retain(|name| number_of(name).is_some());
    let highest = names.iter().filter_map(|name| number_of(name)).max();
    // A file such as v3.metadata.json is committed by its very name, before the hint follows it.
    let is_hinted = |name: &&String| {
        let is_named = **name == hint || name.strip_prefix(&hint).is_some_and(|rest| rest.starts_with('.'));
        !name.starts_with('v') && (is_named || hint.parse().ok() == number_of(name))
    };
    let mut candidates = Vec::from_iter(names.iter().filter(is_hinted));
    if candidates.is_empty() {
        if hint.parse::<u64>().ok().or_else(|| number_of(&hint)) > highest {
            return Err(invalid(format!("{HINT} names {hint:?}, which is not there")));
        }
        if names.iter().any(|name| name.starts_with('v')) && names.iter().any(|name| !name.starts_with('v')) {
            return Err(cannot_tell("its files have been numbered both with and without a catalog"));
        }
        if names.iter().filter(|name| number_of(name) == Some(0)).count() > 1 {
            return Err(cannot_tell("it has been created more than once in this folder"));
        }
        candidates.extend(names.iter().filter(|name| number_of(name) == highest));
    }
    candidates.sort();
    match candidates[..] {
        [only] => Ok(in_folder(only)),
        [first, second, ..] => Err(cannot_tell(&format!("{first} and {second} have the same number"))),
        [] => Err(invalid("it has no metadata file")),
    }
}

/// The version in `v3.metadata.json` or `00003-ID.metadata.json`. A file that is named by an id alone is an unfinished commit.
fn number_of(name: &str) -> Option<u64> {
    let stem = name.trim_end_matches(".gz").strip_suffix(".metadata.json")?.trim_end_matches(".gz");
    let is_an_id = stem.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    stem.strip_prefix('v')
        .unwrap_or_else(|| stem.split('-').next().unwrap_or(stem))
        .parse()
        .ok()
        .filter(|_| !is_an_id)
}

fn cannot_tell(reason: &str) -> io::Error {
    let advice = "so only its catalog knows the current *.metadata.json. Name that file as the input";
    io::Error::new(io::ErrorKind::InvalidInput, format!("{reason}, {advice}"))
}
