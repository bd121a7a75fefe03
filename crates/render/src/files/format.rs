//! The formats of files: the ending that asks for each, and how an earlier report is told from any other file.

use std::path::Path;

use bineval_model::CurveKind;

#[derive(Clone, Copy, PartialEq)]
pub enum FileFormat {
    Json,
    Csv,
    Markdown,
    Html,
    Svg,
    Junit,
    /// One flat JSON object of numbers.
    Metrics,
}

impl FileFormat {
    /// Enough for all of any Markdown.
    pub const BYTES_TO_RECOGNIZE: u64 = 1 << 16;

    /// By the ending, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let has_ending = |format: &Self| name.ends_with(format.ending());
        [Self::Metrics, Self::Json, Self::Csv, Self::Markdown, Self::Html, Self::Svg, Self::Junit]
            .into_iter()
            .find(has_ending)
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Json => ".json",
            Self::Csv => ".csv",
            Self::Markdown => ".md",
            Self::Html => ".html",
            Self::Svg => ".svg",
            Self::Junit => ".xml",
            Self::Metrics => ".metrics.json",
        }
    }

    /// Whether a file that starts so is a report in this format. Any HTML or SVG counts as a picture.
    pub fn recognizes(self, start: &[u8]) -> bool {
        let text = String::from_utf8_lossy(start);
        let unspaced = String::from_iter(text.split_whitespace());
        match self {
            Self::Json => unspaced.starts_with(r#"{"schema":1,"run":{"version":"#),
            Self::Metrics => unspaced.starts_with(r#"{"cells_are_weights":"#),
            Self::Junit => unspaced.starts_with(&String::from_iter(super::junit::START.split_whitespace())),
            Self::Csv => is_sheet(start),
            Self::Markdown => is_markdown_report(&text),
            Self::Html | Self::Svg => {
                let text = text.to_ascii_lowercase();
                ["<!doctype ", "<html", "<svg", "<?xml"].iter().any(|tag| text.starts_with(tag))
            }
        }
    }
}

/// Data may well start with a column `score`, so the header must also have columns that only a report has.
fn is_sheet(start: &[u8]) -> bool {
    let mut reader = csv::Reader::from_reader(start);
    let Ok(header) = reader.byte_headers() else { return false };
    let names = Vec::from_iter(header.iter().map(|name| str::from_utf8(name).unwrap_or_default()));
    let is_curve = |kind: CurveKind| {
        let before = names.strip_suffix(kind.columns()).unwrap_or_default();
        matches!(before, ["score", slice @ .., "threshold"] if slice.iter().all(|name| name.starts_with("slice")))
    };
    let marks = ["best.f1.threshold", "baseline.best.f1.threshold", "nearest.threshold"];
    matches!(names[..], ["score" | "baseline", ..]) && marks.iter().any(|mark| names.contains(mark))
        || matches!(names[..], ["finding", "rows", "effect", "se", "z", "rest_effect", "where", ..])
        || [CurveKind::Roc, CurveKind::Pr, CurveKind::Det, CurveKind::Gains, CurveKind::Calibration]
            .into_iter()
            .any(is_curve)
}

/// Someone's page may quote a report. So before the line that names bineval, there may be only what a report opens with.
fn is_markdown_report(text: &str) -> bool {
    let is_opening = |line: &&str| {
        line.is_empty()
            || line.starts_with("### ")
            || line.starts_with("and ")
            || line.starts_with("Left out for length")
            || line.contains(": the value is ")
            || line.contains("; cells ")
    };
    let next = text.lines().find(|line| line.starts_with("Inputs: ") || !is_opening(line));
    next.is_some_and(|line| {
        (line.starts_with("Inputs: ") || line.starts_with("Label: ")) && line.contains("; bineval ")
    })
}
