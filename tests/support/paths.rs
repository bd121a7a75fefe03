//! Files of the repository that tests read.

use std::path::{Path, PathBuf};

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn in_fixtures(path: &str) -> PathBuf {
    in_repository("tests/fixtures").join(path)
}

pub fn input_fixture(name: &str) -> Vec<u8> {
    std::fs::read(in_fixtures("inputs").join(name)).unwrap()
}

pub fn state_fixture(name: &str) -> Vec<u8> {
    std::fs::read(in_fixtures("states").join(name)).unwrap()
}
