//! The file that a page or a plot is written to. It is checked before any input is read.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bineval_loader::AtomicFile;

pub(crate) struct PlotFile<'a> {
    path: &'a Path,
}

impl<'a> PlotFile<'a> {
    /// `None` without a `path`. `state` is where the same run saves its state.
    pub(crate) fn begin(
        path: Option<&'a Path>,
        inputs: &[PathBuf],
        state: Option<&Path>,
    ) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let check = || {
            let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
            let is_same = |other: &Path| resolved(other) == resolved(path);
            ensure!(path != "-", "standard output is for the report, so name a file");
            ensure!(!inputs.iter().any(|input| is_same(input)), "it is one of the inputs");
            ensure!(!state.is_some_and(is_same), "--save-state names it too");
            // Not kept, since where it needs a name, a kill during the read would leave it behind.
            let atomic_file = atomic_file(path)?;
            ensure!(
                !inputs.iter().any(|input| atomic_file.would_be_read_in(input)),
                "it is inside an input folder, where it would be read as data next time"
            );
            Ok(Some(Self { path }))
        };
        check().with_context(|| unwritten(path))
    }

    pub(crate) fn finish(self, text: &str) -> Result<()> {
        let write = || {
            let atomic_file = atomic_file(self.path)?;
            {
                let mut writer = atomic_file.writer();
                writer.write_all(text.as_bytes())?;
                writer.flush()?;
            }
            anyhow::Ok(atomic_file.commit()?)
        };
        write().with_context(|| unwritten(self.path))
    }
}

/// Going by content guards the inputs behind a glob or a pipe too, and one taken for the flag's value.
fn atomic_file(path: &Path) -> Result<AtomicFile> {
    let atomic_file = AtomicFile::new(path)?;
    if path.exists() {
        let mut start = Vec::new();
        File::open(path)?.take(16).read_to_end(&mut start)?;
        start.make_ascii_lowercase();
        let is_markup =
            ["<!doctype ", "<html", "<svg", "<?xml"].iter().any(|tag| start.starts_with(tag.as_bytes()));
        ensure!(start.is_empty() || is_markup, "it would replace a file that is neither HTML nor SVG");
    }
    Ok(atomic_file)
}

fn unwritten(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
