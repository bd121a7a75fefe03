//! A report of one kind of result, behind the trait that lets one Python class hold any kind.

use std::path::{Path, PathBuf};

use bineval_model::location::is_url;
use bineval_model::{Cancellation, Error, ErrorKind, Interface, Plots, Report, Request, Unworded};
use bineval_outputs::OutputFiles;
use bineval_render::files::{self, FileFormat, Savable, with_kind};
use bineval_render::output::{self, Format, FrameColumn, Printable, frame_columns};

use crate::answerable::Answerable;
use crate::curves::{self, CurveColumns};

pub(crate) trait AnyReport: Send + Sync {
    fn outline(&self) -> Result<String, Error>;
    fn command_json(&self) -> Result<String, Error>;
    fn printed(&self, format: Format) -> Result<String, Error>;
    fn flat_json(&self) -> Result<String, Error>;
    fn failed_past_top(&self) -> Result<String, Error>;
    fn warnings(&self) -> Vec<String>;
    fn plots(&self) -> Vec<&Plots>;
    fn points(&self, index: usize) -> Result<CurveColumns, Error>;
    fn pictures(&self) -> Result<Vec<String>, Error>;
    fn columns(&self) -> Result<Vec<FrameColumn>, Error>;
    /// `request` has the storage options.
    fn save(&self, path: &Path, request: Request, cancellation: &Cancellation) -> Result<(), Error>;
    /// The name of the kind of result, and what [`KeptReport::from_snapshot`] takes.
    fn snapshot(&self) -> Result<(&'static str, Vec<u8>), Error>;
}

pub(crate) struct KeptReport<T> {
    pub(crate) in_python_terms: Report<T>,
    unworded: Unworded<Report<T>>,
    /// No file that is saved may be one of these. They are absolute, since the working folder may change by then.
    inputs: Vec<String>,
}

impl<T: Answerable> KeptReport<T> {
    pub(crate) fn new(unworded: Unworded<Report<T>>) -> Self {
        let in_python_terms = unworded.clone().worded_for(Interface::Python);
        let run = &in_python_terms.run;
        let named = run.inputs.iter().chain(&run.against).chain(&run.join);
        let absolute = |input: &Path| {
            if is_url(input) { Some(input.to_owned()) } else { std::path::absolute(input).ok() }
        };
        let absolute = named.filter(|&input| input != "-").filter_map(|input| absolute(input.as_ref()));
        let inputs = absolute.map(|path| path.to_string_lossy().into_owned()).collect();
        Self { in_python_terms, unworded, inputs }
    }

    pub(crate) fn from_snapshot(bytes: &[u8]) -> Result<Self, Error> {
        let (unworded, inputs) = ciborium::from_reader(bytes).map_err(|error| {
            unfit(format_args!("this pickle of a report is damaged, or is from another release: {error}"))
        })?;
        Ok(Self { inputs, ..Self::new(unworded) })
    }
}

impl<T: Answerable> AnyReport for KeptReport<T>
where
    Report<T>: Savable,
{
    fn outline(&self) -> Result<String, Error> {
        T::outline(&self.in_python_terms).map_err(unfit)
    }

    fn command_json(&self) -> Result<String, Error> {
        serde_json::to_string(&self.unworded.clone().worded_for(Interface::Shell)).map_err(unfit)
    }

    fn printed(&self, format: Format) -> Result<String, Error> {
        let mut bytes = Vec::new();
        output::write(&self.in_python_terms, format, 1, &mut bytes).map_err(with_kind)?;
        String::from_utf8(bytes).map_err(unfit)
    }

    fn flat_json(&self) -> Result<String, Error> {
        let mut bytes = Vec::new();
        files::write(&self.in_python_terms, FileFormat::Metrics, 1, &mut bytes).map_err(with_kind)?;
        String::from_utf8(bytes).map_err(unfit)
    }

    fn failed_past_top(&self) -> Result<String, Error> {
        let cut = self.in_python_terms.past_top.iter();
        serde_json::to_string(&Vec::from_iter(cut.filter(|result| result.fails_a_gate()))).map_err(unfit)
    }

    fn warnings(&self) -> Vec<String> {
        self.in_python_terms.warnings.clone()
    }

    fn plots(&self) -> Vec<&Plots> {
        self.in_python_terms.results.iter().flat_map(T::evaluations).filter_map(Plots::of).collect()
    }

    fn points(&self, index: usize) -> Result<CurveColumns, Error> {
        let curve = self.in_python_terms.results.get(index).and_then(T::as_curve);
        curve.map_or(Ok(Vec::new()), curves::of_curve)
    }

    fn pictures(&self) -> Result<Vec<String>, Error> {
        self.in_python_terms.pictures().map_err(with_kind)
    }

    fn columns(&self) -> Result<Vec<FrameColumn>, Error> {
        frame_columns(&self.in_python_terms.frame()).map_err(with_kind)
    }

    fn save(&self, path: &Path, mut request: Request, cancellation: &Cancellation) -> Result<(), Error> {
        let inputs = Vec::from_iter(self.inputs.iter().map(PathBuf::from));
        let files = OutputFiles::begin(&[path.to_owned()], None, &inputs, &mut request, cancellation)?;
        files.finish(&self.in_python_terms, 1)
    }

    fn snapshot(&self) -> Result<(&'static str, Vec<u8>), Error> {
        let mut bytes = Vec::new();
        ciborium::into_writer(&(&self.unworded, &self.inputs), &mut bytes).map_err(unfit)?;
        Ok((T::NAME, bytes))
    }
}

fn unfit(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Data, problem)
}
