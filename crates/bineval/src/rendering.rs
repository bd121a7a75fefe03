//! A report in any format that the command prints or writes.

use std::io::Write;

use bineval_model::{Choice, Comparison, Curve, Error, ErrorKind, Evaluation, Finding, Report};
use bineval_render::files::{self, FileFormat, Savable};
use bineval_render::output;

/// What a report is rendered as. Each is what the command gives for the same report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text for a terminal. Its layout is not stable.
    Table,
    /// What the report serializes to, indented.
    Json,
    /// One table with every digit.
    Csv,
    /// The content of [`Self::Table`], as far as that fits in a comment on GitHub.
    Markdown,
    /// JUnit XML, with a case for each verdict or chosen threshold. Curves and findings have none.
    Junit,
    /// One flat JSON object of numbers, for trackers. Curves have none.
    FlatMetrics,
    /// One self-contained page, of evaluations, comparisons or findings. It has curves with [`Options::curves`](crate::Options::curves).
    Html,
    /// A picture of curves. It has their areas and cut-offs with [`Options::curves`](crate::Options::curves).
    Svg,
}

/// A [`Report`] of any kind of result. Users' text is escaped as each format needs.
///
/// ```
/// use bineval::{Format, Render, Report};
///
/// fn comment_on(report: &Report) -> Result<String, bineval::Error> {
///     report.render(Format::Markdown)
/// }
/// ```
pub trait Render: sealed::Sealed {
    /// Writes it in many small pieces, so give it a buffered writer. A format that this kind lacks is an error.
    fn render_to(&self, format: Format, output: impl Write) -> Result<(), Error>;

    /// The output of [`Self::render_to`], as a string.
    fn render(&self, format: Format) -> Result<String, Error> {
        let mut bytes = Vec::new();
        self.render_to(format, &mut bytes)?;
        String::from_utf8(bytes).map_err(|error| Error::new(ErrorKind::Data, error))
    }
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! render_reports_of {
    ($($result:ty),*) => {$(
        impl sealed::Sealed for Report<$result> {}

        impl Render for Report<$result> {
            fn render_to(&self, format: Format, mut output: impl Write) -> Result<(), Error> {
                write(self, format, &mut output)?;
                Ok(output.flush()?)
            }
        }
    )*};
}

render_reports_of!(Evaluation, Comparison, Choice, Curve, Finding);

fn write<R: Savable>(report: &R, format: Format, output: &mut impl Write) -> Result<(), Error> {
    let of_file = match format {
        Format::Table => {
            return output::write(report, output::Format::Table, 1, output).map_err(files::with_kind);
        }
        Format::Json => FileFormat::Json,
        Format::Csv => FileFormat::Csv,
        Format::Markdown => FileFormat::Markdown,
        Format::Junit => FileFormat::Junit,
        Format::FlatMetrics => FileFormat::Metrics,
        Format::Html => FileFormat::Html,
        Format::Svg => FileFormat::Svg,
    };
    if !R::FORMATS.contains(&of_file) {
        return Err(Error::new(ErrorKind::Usage, format!("this kind of report has no `Format::{format:?}`")));
    }
    files::write(report, of_file, 1, output).map_err(files::with_kind)
}
