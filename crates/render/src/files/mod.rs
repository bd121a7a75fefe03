//! A report as a file, in the format that the ending of its name stands for.

mod format;
mod junit;
mod metrics;
mod unique;

use std::io::{self, Write};

use anyhow::{Result, bail};
use bineval_model::{Choice, Comparison, Curve, Error, ErrorKind, Finding, Report};

pub use self::format::FileFormat;
use self::format::FileFormat::{Csv, Html, Json, Junit, Markdown, Metrics, Svg};
use crate::output::{self, Format, Printable};
use crate::plots::{compare_page, curve_svg, eval_page, pictures, write_findings_page};

/// A kind of report that can be written to files.
pub trait Savable: Printable {
    const FORMATS: &[FileFormat];

    /// In one of those formats that is never printed.
    fn write_unprinted(&self, format: FileFormat, output: &mut impl Write) -> Result<()>;

    /// Its plots as SVG documents, for a notebook.
    fn pictures(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

pub fn write(
    report: &impl Savable,
    format: FileFormat,
    threads: usize,
    output: &mut impl Write,
) -> Result<()> {
    match format {
        Json => output::write(report, Format::Json, threads, output),
        Csv => output::write(report, Format::Csv, threads, output),
        Markdown => output::write(report, Format::Markdown, threads, output),
        Html | Svg | Junit | Metrics => report.write_unprinted(format, output),
    }
}

impl Savable for Report {
    const FORMATS: &[FileFormat] = &[Json, Csv, Markdown, Html, Junit, Metrics];

    fn write_unprinted(&self, format: FileFormat, output: &mut impl Write) -> Result<()> {
        match format {
            Html => Ok(output.write_all(eval_page(self)?.as_bytes())?),
            Junit => junit::write_gates(self, output),
            Metrics => metrics::write(self, output),
            _ => lacks(format),
        }
    }

    fn pictures(&self) -> Result<Vec<String>> {
        pictures(self)
    }
}

impl Savable for Report<Comparison> {
    const FORMATS: &[FileFormat] = &[Json, Csv, Markdown, Html, Junit, Metrics];

    fn write_unprinted(&self, format: FileFormat, output: &mut impl Write) -> Result<()> {
        match format {
            Html => Ok(output.write_all(compare_page(self)?.as_bytes())?),
            Junit => junit::write_gates(self, output),
            Metrics => metrics::write(self, output),
            _ => lacks(format),
        }
    }

    fn pictures(&self) -> Result<Vec<String>> {
        pictures(self)
    }
}

impl Savable for Report<Choice> {
    const FORMATS: &[FileFormat] = &[Json, Csv, Markdown, Junit, Metrics];

    fn write_unprinted(&self, format: FileFormat, output: &mut impl Write) -> Result<()> {
        match format {
            Junit => junit::write_choices(self, output),
            Metrics => metrics::write(self, output),
            _ => lacks(format),
        }
    }
}

impl Savable for Report<Curve> {
    const FORMATS: &[FileFormat] = &[Json, Csv, Markdown, Svg];

    fn write_unprinted(&self, format: FileFormat, output: &mut impl Write) -> Result<()> {
        match format {
            Svg => Ok(output.write_all(curve_svg(self)?.as_bytes())?),
            // Only for Python's flat dictionary, which every report has.
            Metrics => metrics::write(self, output),
            _ => lacks(format),
        }
    }

    fn pictures(&self) -> Result<Vec<String>> {
        Ok(vec![curve_svg(self)?])
    }
}

impl Savable for Report<Finding> {
    const FORMATS: &[FileFormat] = &[Json, Csv, Markdown, Html, Metrics];

    fn write_unprinted(&self, format: FileFormat, output: &mut impl Write) -> Result<()> {
        match format {
            Html => write_findings_page(self, output),
            Metrics => metrics::write(self, output),
            _ => lacks(format),
        }
    }
}

fn lacks(format: FileFormat) -> Result<()> {
    bail!("this kind of report has no {} form", format.ending())
}

/// An error of writing as the one that leaves the library.
pub fn with_kind(error: anyhow::Error) -> Error {
    match error.downcast::<io::Error>() {
        Ok(error) => error.into(),
        Err(error) => {
            error.downcast().unwrap_or_else(|error| Error::new(ErrorKind::Data, format!("{error:#}")))
        }
    }
}
