//! What a store says of a file, which is enough to tell that it has been replaced.

use serde::{Deserialize, Serialize};

pub const CHANGED: &str =
    "it changed while it was being read. Run again once nothing writes to it, or on a copy";
pub const REPLACED_MEANWHILE: &str = "another run has written it in the meantime, and that run's rows would be lost. Nothing was saved, so run this again";

/// A server need not give anything but the size, and a table's log gives only that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectVersion {
    pub size: u64,
    /// Whole seconds since 1970, as only listings are more precise.
    pub modified: Option<i64>,
    /// The ETag.
    pub tag: Option<String>,
    /// Google's conditional writes go by this, and not by the tag.
    pub generation: Option<String>,
}

impl ObjectVersion {
    /// Whether all that both know agrees.
    pub fn is_same(&self, other: &Self) -> bool {
        let agrees = match (&self.tag, &other.tag) {
            // Azure lists a tag without the quotes that it has in a header.
            (Some(ours), Some(theirs)) => ours.trim_matches('"') == theirs.trim_matches('"'),
            _ => self.modified.zip(other.modified).is_none_or(|(ours, theirs)| ours == theirs),
        };
        agrees && self.size == other.size
    }
}
