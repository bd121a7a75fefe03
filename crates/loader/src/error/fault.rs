//! Everything that can be wrong with an input, each with its message.

use std::fmt;
use std::path::PathBuf;

use bineval_model::ErrorKind;
use bineval_model::parameter::{
    ALLOW_REPEATS, ENCODING, EVENTS, IGNORE_TABLE_LOG, LABEL, MISSING_DROP, ON, ON_POSITION, ONE_VS_REST,
    POSITIVE, Parameter, ROW_NAMES, SCORE, TRIALS, UNMATCHED_DROP, UNMATCHED_NEGATIVE, WHERE,
};
use bineval_stores::CHANGED;
use chrono::NaiveDate;

use super::quoting::quoted;

/// The libraries that read schemas recurse, so a deeper one could overflow the stack.
pub(crate) const MOST_NESTING: usize = 64;

/// Lines and rows count from 1, and the indexes of a table in memory from 0.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Line(u64),
    Row(u64),
    Index(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Row(row) => write!(formatter, "row {row}"),
            Self::Index(index) => write!(formatter, "index {index}"),
        }
    }
}

/// Text from a file goes into these through [`quoted`].
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// It is not the fault of any one file.
    #[error("{0}")]
    Sink(bineval_model::Error),
    #[error("{0}")]
    State(bineval_model::Error),
    #[error("{0}")]
    Usage(String),
    #[error("the file is empty")]
    Empty,
    #[error("there are no files here, apart from names that start with _ or .")]
    NoFiles,
    #[error(
        "this is an upload that Hadoop has not finished. Name its folder, or quote the glob, to pass over it"
    )]
    UnfinishedUpload,
    #[error("the table has no current files here")]
    NoLiveFiles,
    #[error("{CHANGED}")]
    Changed,
    #[error(
        "this belongs to the {} table at {}, and only its log says which rows it has replaced or deleted. {}, or pass {IGNORE_TABLE_LOG} to read the files as they lie",
        name,
        root.display(),
        if *is_readable { "Name the table or a folder in it" } else { "bineval does not read that log, so export the current rows" }
    )]
    InTable { name: &'static str, is_readable: bool, root: PathBuf },
    #[error("the log of this {name} table cannot be used: {}", with_way_out(cause))]
    TableLog { name: &'static str, cause: std::io::Error },
    #[error("it has another size than its table's log says, so it has been cut or replaced")]
    NotAsLogged,
    #[error("it has no field ids, and its table has no name mapping to match its columns by")]
    NoFieldIds,
    #[error("the file lacks this column, and its table's log has no value for it that bineval can read")]
    NoTableValue,
    #[error(
        "the inputs reach one file twice, as {first} and as {second}. Leave one out, or pass {ALLOW_REPEATS} to count it twice"
    )]
    RepeatedFile { first: String, second: String },
    #[error(
        "{first} and {second} hold some of the same rows. Leave one out, or pass {ALLOW_REPEATS} to count them twice"
    )]
    RepeatedRows { first: String, second: String },
    #[error("this is {0}, which bineval does not read; save the rows as Parquet or CSV, for example")]
    Format(&'static str),
    #[cfg(not(feature = "formats"))]
    #[error("this format needs bineval's cargo feature `formats`")]
    NeedsFormats,
    #[error("{0}, which is past the limit")]
    PastLimit(String),
    #[error("its types are nested more than {MOST_NESTING} deep, which is past the limit")]
    DeepNesting,
    #[error("{0}. The header is not UTF-8, so name its encoding, as in {ENCODING} windows-1252")]
    NotUtf8(Box<Self>),
    #[error("the format is unknown. If this is UTF-16 without a byte-order mark, pass {ENCODING} utf-16le")]
    NotText,
    #[error("the Arrow data cannot be read: {0}")]
    ArrowSource(String),
    #[error("this {format} file is cut or corrupt: {reason}")]
    Corrupt { format: &'static str, reason: String },

    #[error("name the columns to use with {LABEL} and {SCORE}; there are: {0}")]
    NoColumnsNamed(String),
    #[error("there is no column {name} for {parameter}; there are: {columns}")]
    NoSuchColumn { parameter: Parameter<'static>, name: String, columns: String },
    #[error(
        "{parameter} {} matches more than one column: {columns}. Tell them apart as '{name}#1' and '{name}#2'", quoted(name.as_bytes())
    )]
    AmbiguousColumn { parameter: Parameter<'static>, name: String, columns: String },
    #[error("this column holds several values a row; pick one, as in '{0}[1]'")]
    NeedsIndex(String),
    #[error("this column has the fields {fields}; pick one, as in '{example}'")]
    NeedsField { example: String, fields: String },
    #[error("this column is a map; pick a key, as in '{0}[KEY]'")]
    NeedsKey(String),
    #[error("no one field here is called {name}; there are: {fields}")]
    NoSuchField { name: String, fields: String },
    #[error(
        "no column has this whole name, and the one that it starts with holds one value a row, so it takes no index or field"
    )]
    NotAList,
    #[error("a column of type {0} cannot be used here")]
    ColumnType(String),
    #[error(
        "values of a fixed width, such as decimals, float16 and UUIDs, are not read in this Parquet encoding; save them as plain values"
    )]
    FixedWidthEncoding,
    #[error("{WHERE} cannot compare {cell} with {value}; {advice}")]
    Incomparable { cell: String, value: String, advice: &'static str },
    #[error(
        "{WHERE} sets {value} against {cell}, which is later within it. For all of that time, use >={start} and <{end} as its two ends; for its first instant alone, write {start}T00:00:00"
    )]
    PartOfPeriod { cell: String, value: String, start: NaiveDate, end: NaiveDate },

    #[error("the line has {found} fields, not {expected}; {}", field_count_hint(*found, *expected))]
    FieldCount { found: usize, expected: usize },
    #[error("a quote opens here and is not closed at the end of a field")]
    UnclosedQuote,
    #[error("a line is longer than the limit of 64 MiB, or a quote opens here and is never closed")]
    LongLine,
    #[error("the line has a million fields or more, which is past the limit")]
    ManyColumns,
    #[error("this looks like a row of data, yet it is above the header on {0}")]
    DataAboveHeader(Place),
    #[error("the header is repeated here; pass the original files instead of joining them")]
    RepeatedHeader,
    #[error("this is not one JSON object: {0}")]
    Json(String),
    #[error("{0}")]
    Layout(String),

    #[error("the value is missing ({0}); pass {MISSING_DROP} to leave such rows out")]
    Missing(String),
    #[error("{0} is not a number")]
    NotANumber(String),
    #[error(
        "{0} is not a time, so it has no period. That takes a date or a timestamp, or text with the year first, as in 2024-01-31 or 2024-01-31T09:30:00Z"
    )]
    NotATime(String),
    #[error("{0} is not a number, so it is in no band")]
    NotInABand(String),
    #[error("{0} is an integer beyond 2^53, where float64 would merge it with its neighbours")]
    HugeInteger(String),
    #[error(
        "the mark in {0} may separate decimals or thousands; save the file without thousands separators, with decimal points"
    )]
    AmbiguousNumber(String),
    #[error("{}", no_element(*index, *length))]
    NoElement { index: usize, length: usize },
    #[error("{0}")]
    Unusable(Box<str>),
    #[error("the cost is {0}, but costs must be from 0 to 1e15")]
    Cost(String),
    #[error("{0} is no count: events and trials are whole numbers from 0 to 2^53")]
    NotACount(String),
    #[error(
        "there are {events} events in {trials} trials. {EVENTS} counts the positive rows, and {TRIALS} all of them"
    )]
    MoreEventsThanTrials { events: f64, trials: f64 },
    #[error(
        "the key {0} has no partner on the joined side. Pass {UNMATCHED_DROP} to leave such rows out, or {UNMATCHED_NEGATIVE} to count them as negatives"
    )]
    NoPartner(String),
    #[error(
        "the key {0} is on the joined side, and has no partner in the inputs. Pass {UNMATCHED_DROP} to leave such rows out"
    )]
    NoPartnerInInputs(String),
    #[error(
        "the key {0} occurs more than once on the joined side, so a row would count twice. Keep one row for each key there, or add a column to {ON}"
    )]
    RepeatedKey(String),
    #[error("no row has a partner. Check that {ON} names the same kind of key on both sides{0}")]
    NoMatch(String),
    #[error(
        "{ON_POSITION} needs as many rows on both sides, but the inputs have {0} and the joined side has {1}. A line of empty values counts as a row. Mend that, or join by a key with {ON}"
    )]
    UnequalLengths(u64, u64),
    #[error("the weight is {0}, but weights must be finite and not negative")]
    Weight(String),
    #[error(
        "the label {label} does not say which class it is; name the positive one with {POSITIVE}. Values seen: {seen}"
    )]
    UnknownLabel { label: String, seen: String },
    #[error(
        "the label {label} is a third class. Values seen: {seen}. To evaluate one class against all others, pass {POSITIVE} and {ONE_VS_REST}"
    )]
    ThirdLabel { label: String, seen: String },
    #[error("{POSITIVE} {positive} never occurs, so every row would be negative. The labels are {seen}")]
    AbsentPositive { positive: String, seen: String },
    #[error(
        "{POSITIVE} {positive} never occurs, but {label} does, and letter case matters. The labels include {seen}"
    )]
    MiscasedPositive { positive: String, label: String, seen: String },
}

/// Only where the fault is in the log itself, and not in the request or the store.
fn with_way_out(cause: &std::io::Error) -> String {
    match cause.kind() {
        std::io::ErrorKind::InvalidData => format!(
            "{}. {IGNORE_TABLE_LOG} would count the rows that the table has replaced or deleted too",
            cause.to_string().trim_end_matches('.')
        ),
        _ => cause.to_string(),
    }
}

fn field_count_hint(found: usize, expected: usize) -> String {
    const UNQUOTED: &str = "is a separator or a decimal comma unquoted?";
    match found.saturating_sub(expected) {
        0 => "is it cut short, or not a row of the table?".to_owned(),
        1 => format!("{UNQUOTED} If each row starts with its name, as R writes it, pass {ROW_NAMES}"),
        _ => UNQUOTED.to_owned(),
    }
}

fn no_element(index: usize, length: usize) -> String {
    match length {
        0 => format!("the value has no element {index}: it is an empty list, or not a list"),
        _ => format!("the list has no element {index}: its length is {length}, and elements count from 0"),
    }
}

impl Fault {
    pub(super) fn kind(&self) -> ErrorKind {
        match self {
            Self::NoFiles | Self::NoLiveFiles => ErrorKind::NotFound,
            Self::TableLog { cause, .. } => {
                bineval_model::Error::from(std::io::Error::from(cause.kind())).kind()
            }
            Self::Usage(_)
            | Self::UnfinishedUpload
            | Self::InTable { .. }
            | Self::RepeatedFile { .. }
            | Self::RepeatedRows { .. }
            | Self::NoColumnsNamed(_)
            | Self::NoSuchColumn { .. }
            | Self::AmbiguousColumn { .. }
            | Self::NeedsIndex(_)
            | Self::NeedsField { .. }
            | Self::NeedsKey(_)
            | Self::NoSuchField { .. }
            | Self::NotAList
            | Self::NotUtf8(_)
            | Self::PartOfPeriod { .. }
            | Self::AbsentPositive { .. }
            | Self::MiscasedPositive { .. } => ErrorKind::Usage,
            _ => ErrorKind::Data,
        }
    }

    pub(crate) fn corrupt(format: &'static str, reason: impl fmt::Display) -> Self {
        Self::Corrupt { format, reason: reason.to_string() }
    }
}
