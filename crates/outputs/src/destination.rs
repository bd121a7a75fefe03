//! One file that a report is written to. It replaces nothing but an earlier report.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bineval_loader::AtomicFile;
use bineval_model::Error;
use bineval_render::files::{self, FileFormat, Savable};

use crate::{inputs, usage_error};

pub(crate) struct Destination {
    pub(crate) path: PathBuf,
    pub(crate) format: FileFormat,
    location: PathBuf,
}

impl Destination {
    pub(crate) fn check(path: &Path, format: FileFormat, inputs: &[PathBuf]) -> Result<Self, Error> {
        if path == "-" {
            return Err(usage_error("standard output is for the report, so name a file"));
        }
        let destination = Self { path: path.to_owned(), format, location: AtomicFile::location(path)? };
        let is_an_input = || Err(usage_error("it is one of the inputs"));
        if inputs.iter().any(|input| destination.is_at(input)) {
            return is_an_input();
        }
        // Not kept, since where it needs a name, a kill during the read would leave it behind.
        let trial = destination.replacement()?;
        if inputs.iter().any(|input| trial.would_be_read_in(input)) {
            return Err(usage_error(
                "it is inside an input folder, where it would be read as data next time",
            ));
        }
        if inputs.iter().any(|input| inputs::glob_would_reach(input, &trial, &destination.location)) {
            return Err(usage_error("an input's glob matches it, so it would be read as data"));
        }
        if inputs::include(inputs, path)? {
            return is_an_input();
        }
        Ok(destination)
    }

    pub(crate) fn is_at(&self, path: &Path) -> bool {
        AtomicFile::location(path).is_ok_and(|location| location == self.location)
    }

    /// The file is complete, and appears once it is committed.
    pub(crate) fn write(&self, report: &impl Savable, threads: usize) -> Result<AtomicFile, Error> {
        let file = self.replacement()?;
        {
            let mut writer = file.writer();
            files::write(report, self.format, threads, &mut writer).map_err(files::with_kind)?;
            writer.flush()?;
        }
        Ok(file)
    }

    /// Going by content also guards a file of settings, an input behind a pipe, and one that a shell took for this path.
    fn replacement(&self) -> Result<AtomicFile, Error> {
        let file = AtomicFile::new(&self.path)?;
        if self.path.exists() {
            let mut start = Vec::new();
            File::open(&self.path)?.take(FileFormat::BYTES_TO_RECOGNIZE).read_to_end(&mut start)?;
            if !start.is_empty() && !self.format.recognizes(&start) {
                return Err(usage_error(match self.format {
                    FileFormat::Html | FileFormat::Svg => {
                        "it would replace a file that is neither HTML nor SVG"
                    }
                    _ => "it would replace a file that is not such a report; remove it, or name another",
                }));
            }
        }
        Ok(file)
    }
}
