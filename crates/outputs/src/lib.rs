//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The files that a report is written to. All are checked before any row is read, and none appears until all are
//! complete.

#![forbid(unsafe_code)]

mod destination;
mod inputs;

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use bineval_model::location::shown;
use bineval_model::parameter::{Parameter, SAVE_STATE};
use bineval_model::{Cancellation, Error, ErrorKind, Request};
use bineval_render::files::{FileFormat, Savable};

use self::destination::Destination;

const OUTPUT: Parameter = Parameter("output");

/// Where a report of type `R` goes.
pub struct OutputFiles<R> {
    destinations: Vec<Destination>,
    is_state_saved: bool,
    report: PhantomData<fn(&R)>,
}

impl<R: Savable> OutputFiles<R> {
    /// For a run of `request` on `inputs`. It makes the request keep what a page or a plot shows, if one is wanted.
    ///
    /// Each of `outputs` gets the format of its ending. `picture` gets the page or plot, whatever its name.
    pub fn begin(
        outputs: &[PathBuf],
        picture: Option<&Path>,
        inputs: &[PathBuf],
        request: &mut Request,
        cancellation: &Cancellation,
    ) -> Result<Self, Error> {
        let inputs = [inputs, &request.columns.against, &request.columns.join].concat();
        let state = request.columns.save_state.as_deref();
        let mut destinations = Vec::<Destination>::new();
        let by_ending = outputs.iter().map(|path| (path.as_path(), format_of::<R>(path)));
        for (path, format) in by_ending.chain(picture.map(|path| (path, picture_format::<R>()))) {
            let check = || {
                let destination = Destination::check(path, format?, &inputs, request, cancellation)?;
                if state.is_some_and(|state| destination.target.is_at(state)) {
                    return Err(usage_error(format!("{SAVE_STATE} names it too")));
                }
                if destinations.iter().any(|earlier| earlier.target.is_at(path)) {
                    return Err(usage_error("it is named twice"));
                }
                Ok(destination)
            };
            let destination = check().map_err(|error| unwritten(path, error))?;
            destinations.push(destination);
        }
        request.question.plots |=
            destinations.iter().any(|file| matches!(file.format, FileFormat::Html | FileFormat::Svg));
        Ok(Self { destinations, is_state_saved: state.is_some(), report: PhantomData })
    }

    /// It may use this many threads.
    pub fn finish(self, report: &R, threads: usize) -> Result<(), Error> {
        self.write(report, threads).map_err(|error| match self.is_state_saved {
            true => {
                error.context("the state was saved, so do not add these inputs again, but the report was not")
            }
            false => error,
        })
    }

    fn write(&self, report: &R, threads: usize) -> Result<(), Error> {
        let mut complete = Vec::new();
        for destination in &self.destinations {
            let path = &destination.path;
            complete
                .push((path, destination.write(report, threads).map_err(|error| unwritten(path, error))?));
        }
        complete
            .into_iter()
            .try_for_each(|(path, file)| file.commit().map_err(|error| unwritten(path, error.into())))
    }
}

fn format_of<R: Savable>(path: &Path) -> Result<FileFormat, Error> {
    let endings = Vec::from_iter(R::FORMATS.iter().map(|format| format.ending())).join(", ");
    match FileFormat::of(path) {
        Some(format) if R::FORMATS.contains(&format) => Ok(format),
        Some(format) => Err(usage_error(format!(
            "this kind of report has no {} form; the endings of its {OUTPUT} are {endings}",
            format.ending()
        ))),
        None => Err(usage_error(format!("{OUTPUT} takes its format from the ending, one of {endings}"))),
    }
}

fn picture_format<R: Savable>() -> Result<FileFormat, Error> {
    let format =
        R::FORMATS.iter().copied().find(|format| matches!(format, FileFormat::Html | FileFormat::Svg));
    format.ok_or_else(|| usage_error("this kind of report has no picture"))
}

fn usage_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Usage, message)
}

fn unwritten(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot write {}", shown(path)))
}
