//! The names that are passed over in a folder.

use std::ffi::OsStr;

/// Markers, checksums and unfinished work, as Spark and Hadoop name them. A folder `_day=1` is a partition.
pub(crate) fn is_hidden(name: &OsStr, is_folder: bool) -> bool {
    let bytes = name.as_encoded_bytes();
    let is_partition = is_folder && bytes.contains(&b'=');
    bytes.starts_with(b".") || (bytes.starts_with(b"_") && !is_partition) || is_unfinished_upload(name)
}

pub(crate) fn is_unfinished_upload(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(b"._COPYING_")
}
