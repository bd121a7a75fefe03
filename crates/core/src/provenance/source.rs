//! What rows were read from, and whether two such sources are one.

use std::path::Path;

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    File(FileFingerprint),
    /// Arrays or a pipe, which nothing identifies. A random name still shows up a copy of their counts.
    Run(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileFingerprint {
    /// A hash, so that a state that is passed on does not give away paths.
    pub location: String,
    /// The device and the inode, which a file keeps when it is moved or linked.
    pub inode: Option<(u64, u64)>,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: Option<i128>,
    /// For text: checksums of parts of it, ever further in. Appending to the file only appends to these.
    pub samples: Vec<u32>,
}

/// Sources that are one have a key in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum SourceKey {
    Name(String),
    Inode(u64, u64),
}

impl Source {
    pub fn new_run() -> Self {
        Self::Run(Uuid::new_v4().simple().to_string())
    }

    pub(super) fn keys(&self) -> Vec<SourceKey> {
        match self {
            Self::Run(name) => vec![SourceKey::Name(name.clone())],
            Self::File(file) => {
                let inode = file.inode.map(|(device, inode)| SourceKey::Inode(device, inode));
                [SourceKey::Name(file.location.clone())].into_iter().chain(inode).collect()
            }
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(ours), Self::File(theirs)) => ours.is_same(theirs),
            _ => self == other,
        }
    }
}

impl FileFingerprint {
    /// `path` is canonical.
    pub fn location_of(path: &Path) -> String {
        format!("{:032x}", xxh3_128(path.as_os_str().as_encoded_bytes()))
    }

    fn is_same(&self, other: &Self) -> bool {
        let is_same_inode = self.inode.is_some() && self.inode == other.inode;
        if self.location != other.location && !is_same_inode {
            return false;
        }
        // Another file may have taken its place, or the inode of a deleted one.
        if self.samples.is_empty() || other.samples.is_empty() {
            // A table's log may not say when its files were written.
            let times = self.modified.zip(other.modified);
            return self.size == other.size && times.is_none_or(|(ours, theirs)| ours == theirs);
        }
        self.samples.starts_with(&other.samples) || other.samples.starts_with(&self.samples)
    }
}
