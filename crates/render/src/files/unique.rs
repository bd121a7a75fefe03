//! Names that tools use as keys, and so must not repeat.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// It keeps only hashes, since there may be a name for each gate and slice. A collision costs a needless number.
#[derive(Default)]
pub(super) struct UniqueNames(HashMap<u64, u64>);

impl UniqueNames {
    /// A name that was given out before gets a number: `-2`, then `-3`.
    pub(super) fn take(&mut self, mut name: String) -> String {
        loop {
            let uses = self.0.entry(BuildHasherDefault::<DefaultHasher>::new().hash_one(&name)).or_default();
            *uses += 1;
            if *uses == 1 {
                return name;
            }
            name = format!("{name}-{uses}");
        }
    }
}
