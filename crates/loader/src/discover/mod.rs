//! From the inputs that a user names to the files that they stand for, in a fixed order.

mod part;
mod table_logs;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use self::part::Part;
use self::table_logs::TableFinder;
pub(crate) use self::walk::is_hidden;
use crate::FileVersion;
use crate::error::{Error, Fault, shown_path};

pub(crate) fn discover(inputs: &[PathBuf], ignore_table_log: bool) -> Result<Vec<Part>, Error> {
    if inputs.iter().filter(|input| input.as_os_str() == "-").count() > 1 {
        return Err(
            Fault::Usage("standard input can be read only once, but - is named twice".to_owned()).into()
        );
    }
    let mut tables = (!ignore_table_log).then(TableFinder::default);
    let mut parts = Vec::new();
    for input in inputs {
        // A shell's glob matches these too.
        if inputs.len() > 1 && walk::is_unfinished_upload(input.as_os_str()) {
            return Err(Error::from(Fault::UnfinishedUpload).in_file(input));
        }
        let paths = walk::expand(input).map_err(|error| error.in_file(input))?;
        let found = paths.into_iter().map(Part::new).collect::<Result<Vec<_>, _>>()?;
        if let Some(tables) = &mut tables {
            tables.check(input, &found).map_err(|fault| Error::from(fault).in_file(input))?;
        }
        if found.is_empty() {
            return Err(Error::from(Fault::NoFiles).in_file(input));
        }
        parts.extend(found);
    }
    parts.iter_mut().enumerate().for_each(|(number, part)| part.number = number);
    Ok(parts)
}

/// The files that one input stands for, unless they cannot be listed.
pub fn files_of(input: &Path) -> Option<Vec<PathBuf>> {
    walk::expand(input).ok()
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Inode(FileVersion),
    Location(&'a Path),
}

/// Refuses a file that the inputs reach twice, by any path or link.
pub(crate) fn check_distinct(parts: &[Part]) -> Result<(), Fault> {
    let mut seen = HashMap::new();
    for part in parts {
        let identity = match part.version {
            Some(version) if version.inode.is_some() => Identity::Inode(version),
            _ => Identity::Location(&part.location),
        };
        if let Some(first) = seen.insert(identity, &part.path) {
            return Err(Fault::RepeatedFile { first: shown_path(first), second: shown_path(&part.path) });
        }
    }
    Ok(())
}
