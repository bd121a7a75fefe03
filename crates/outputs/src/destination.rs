//! One file that a report is written to. It replaces nothing but an earlier report.

use std::io::Write;
use std::path::{Path, PathBuf};

use bineval_loader::{Draft, Target};
use bineval_model::{Cancellation, Error, Request};
use bineval_render::files::{self, FileFormat, Savable};

use crate::{inputs, usage_error};

pub(crate) struct Destination {
    pub(crate) path: PathBuf,
    pub(crate) format: FileFormat,
    pub(crate) target: Target,
}

impl Destination {
    pub(crate) fn check(
        path: &Path,
        format: FileFormat,
        inputs: &[PathBuf],
        request: &Request,
        cancellation: &Cancellation,
    ) -> Result<Self, Error> {
        if path == "-" {
            return Err(usage_error("standard output is for the report, so name a file"));
        }
        let destination =
            Self { path: path.to_owned(), format, target: Target::new(path, request, cancellation)? };
        let (target, location) = (&destination.target, destination.target.location()?);
        let is_an_input = || Err(usage_error("it is one of the inputs"));
        if inputs.iter().any(|input| target.is_at(input)) {
            return is_an_input();
        }
        // Not kept, since where it needs a name, a kill during the read would leave it behind.
        destination.replacement()?;
        if inputs.iter().any(|input| target.would_be_read_in(input)) {
            return Err(usage_error(
                "it is inside an input folder, where it would be read as data next time",
            ));
        }
        if inputs.iter().any(|input| inputs::glob_would_reach(input, target, &location)) {
            return Err(usage_error("an input's glob matches it, so it would be read as data"));
        }
        if inputs::include(inputs, path)? {
            return is_an_input();
        }
        Ok(destination)
    }

    /// The file is complete, and appears once it is committed.
    pub(crate) fn write(&self, report: &impl Savable, threads: usize) -> Result<Draft, Error> {
        let file = self.replacement()?;
        {
            let mut writer = file.writer();
            files::write(report, self.format, threads, &mut writer).map_err(files::with_kind)?;
            writer.flush()?;
        }
        Ok(file)
    }

    /// Going by content also guards a file of settings, an input behind a pipe, and one that a shell took for this path.
    fn replacement(&self) -> Result<Draft, Error> {
        let file = self.target.draft()?;
        let start = self.target.start(FileFormat::BYTES_TO_RECOGNIZE)?;
        if !start.is_empty() && !self.format.recognizes(&start) {
            return Err(usage_error(match self.format {
                FileFormat::Html | FileFormat::Svg => "it would replace a file that is neither HTML nor SVG",
                _ => "it would replace a file that is not such a report; remove it, or name another",
            }));
        }
        Ok(file)
    }
}
