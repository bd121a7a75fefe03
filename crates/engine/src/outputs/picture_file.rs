//! The file that a page or a plot is written to.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bineval_loader::AtomicFile;
use bineval_model::parameter::SAVE_STATE;
use bineval_model::{Error, Request};

use crate::usage_error;

pub struct PictureFile {
    path: PathBuf,
    is_state_saved: bool,
}

impl PictureFile {
    /// For a run of `request` on `inputs`.
    pub fn begin(path: &Path, inputs: &[PathBuf], request: &Request) -> Result<Self, Error> {
        let state = request.columns.save_state.as_deref();
        check(path, &[inputs, &request.columns.against].concat(), state)
            .map_err(|error| unwritten(path, error))?;
        Ok(Self { path: path.to_owned(), is_state_saved: state.is_some() })
    }

    /// `picture` is the outcome of drawing the run's report.
    pub fn finish(self, picture: Result<String, Error>) -> Result<(), Error> {
        let written =
            picture.and_then(|text| write(&self.path, &text).map_err(|error| unwritten(&self.path, error)));
        match written {
            Err(error) if self.is_state_saved => Err(error
                .context("the state was saved, so do not add these inputs again, but the picture was not")),
            outcome => outcome,
        }
    }
}

fn check(path: &Path, inputs: &[PathBuf], state: Option<&Path>) -> Result<(), Error> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let is_same = |other: &Path| resolved(other) == resolved(path);
    if path == "-" {
        return Err(usage_error("standard output is for the report, so name a file"));
    }
    if inputs.iter().any(|input| is_same(input)) {
        return Err(usage_error("it is one of the inputs"));
    }
    if state.is_some_and(is_same) {
        return Err(usage_error(format!("{SAVE_STATE} names it too")));
    }
    // Not kept, since where it needs a name, a kill during the read would leave it behind.
    let trial = replacement(path)?;
    if inputs.iter().any(|input| trial.would_be_read_in(input)) {
        return Err(usage_error("it is inside an input folder, where it would be read as data next time"));
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    let file = replacement(path)?;
    {
        let mut writer = file.writer();
        writer.write_all(text.as_bytes())?;
        writer.flush()?;
    }
    Ok(file.commit()?)
}

/// Going by content guards the inputs behind a glob or a pipe too, and one that a shell took for this path.
fn replacement(path: &Path) -> Result<AtomicFile, Error> {
    let file = AtomicFile::new(path)?;
    if path.exists() {
        let mut start = Vec::new();
        File::open(path)?.take(16).read_to_end(&mut start)?;
        start.make_ascii_lowercase();
        let is_markup =
            ["<!doctype ", "<html", "<svg", "<?xml"].iter().any(|tag| start.starts_with(tag.as_bytes()));
        if !start.is_empty() && !is_markup {
            return Err(usage_error("it would replace a file that is neither HTML nor SVG"));
        }
    }
    Ok(file)
}

fn unwritten(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot write {}", path.display()))
}
