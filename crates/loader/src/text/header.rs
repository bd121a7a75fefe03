//! Finds the header and the separator: the line and the character that give the named columns.

use std::cmp::Reverse;

use memchr::memchr2_iter;

use super::blocks::TextBlocks;
use super::records::Dialect;
use crate::decode::Projection;
use crate::error::{Error, Fault, Place};
use crate::names::Origin;
use crate::values::parse_number;

/// A file without a header takes the first that splits its first line. Commas come late, since they
/// are also decimal marks.
const SEPARATORS: &[u8] = b"\t;|, ";
const LINES_SEARCHED: usize = 1000;
const MAX_COLUMNS: usize = 1_000_000;

pub(super) struct Header {
    pub(super) dialect: Dialect,
    pub(super) names: Vec<String>,
    start: usize,
    /// Where the rows start.
    pub(super) end: usize,
    is_comment: bool,
}

pub(super) fn find(projection: Projection, blocks: &TextBlocks) -> Result<Header, Error> {
    let text = blocks.start();
    let request = &projection.options.columns;
    let separators = request.separator.as_ref().map_or(SEPARATORS, std::slice::from_ref);
    let candidates = line_starts(text).take(LINES_SEARCHED).flat_map(|start| {
        separators.iter().filter_map(move |&separator| Header::at(text, start, Dialect { separator }))
    });
    let header = if request.no_header { first_row(candidates) } else { best(projection, text, candidates) };
    let header = header.ok_or_else(|| Fault::UnclosedQuote.at(Place::Line(1)))?;
    if header.names.len() == MAX_COLUMNS {
        return Err(Fault::ManyColumns.at(Place::Line(blocks.line_at(header.start))));
    }
    if header.named(projection) < projection.wanted.len() && text.contains(&0) {
        return Err(Fault::Format("in an unknown format, or in UTF-16 without a byte-order mark").into());
    }
    match header.row_above(projection, text) {
        Some(start) => {
            Err(Fault::DataAboveHeader(blocks.line_at(header.start)).at(Place::Line(blocks.line_at(start))))
        }
        None => Ok(header),
    }
}

fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    [0].into_iter().chain(
        memchr2_iter(b'\n', b'\r', text)
            .map(|end| end + 1)
            .filter(|&start| !text[start - 1..].starts_with(b"\r\n")),
    )
}

fn first_row(candidates: impl Iterator<Item = Header>) -> Option<Header> {
    let mut rows = candidates.filter(|row| !row.is_comment).peekable();
    let start = rows.peek()?.start;
    let row = rows.take_while(|row| row.start == start).min_by_key(|row| row.names.len() < 2)?;
    Some(Header {
        names: (1..=row.names.len()).map(|position| position.to_string()).collect(),
        end: start,
        ..row
    })
}

/// Without a full match this is the likeliest header, so that the error can list its columns.
fn best(projection: Projection, text: &[u8], candidates: impl Iterator<Item = Header>) -> Option<Header> {
    let wanted = projection.wanted.len();
    let mut seen = Vec::new();
    for header in candidates {
        let named = header.named(projection);
        let is_spaced = header.dialect.separator == b' ';
        // A title can hold the names among its words, but the line under it then has another width.
        let fits_rows =
            !is_spaced || header.next_row_width(text).is_none_or(|width| width == header.names.len());
        if wanted > 0 && named == wanted && !header.is_comment && !is_spaced {
            return Some(header);
        }
        seen.push(((named, header.names.len() > 1, fits_rows, !header.is_comment, !is_spaced), header));
    }
    seen.into_iter().min_by_key(|&(merit, _)| Reverse(merit)).map(|(_, header)| header)
}

impl Header {
    fn at(text: &[u8], start: usize, dialect: Dialect) -> Option<Self> {
        let mut names = Vec::new();
        let record = dialect.read_record(text, start, |field, name| {
            if field < MAX_COLUMNS {
                names.push(String::from_utf8_lossy(&name).into_owned());
            }
        });
        let record = record.ok().filter(|record| !record.is_blank)?;
        // NumPy writes its header as a comment. A lone # before a separator heads a column of row numbers.
        let is_comment =
            text[start] == b'#' && (names[0] != "#" || dialect.separator == b' ' || names.len() == 1);
        if is_comment && text.get(start + 1) == Some(&b' ') {
            return Self::at(text, start + 1, dialect).map(|header| Self { start, is_comment, ..header });
        }
        Some(Self { dialect, names, start, end: record.end, is_comment })
    }

    /// How many of the wanted columns this line has.
    fn named(&self, projection: Projection) -> usize {
        projection
            .wanted
            .iter()
            .filter(|wanted| !matches!(wanted.find(&self.names, projection.part), Ok(None)))
            .count()
    }

    fn next_row_width(&self, text: &[u8]) -> Option<usize> {
        let mut position = self.end;
        while position < text.len() {
            let record = self.dialect.read_record(text, position, |_, _| {}).ok()?;
            if !record.is_blank {
                return Some(record.fields);
            }
            position = record.end;
        }
        None
    }

    /// A line above the header with numbers for its label and score. To skip it would lose a row.
    fn row_above(&self, projection: Projection, text: &[u8]) -> Option<usize> {
        let places = projection.wanted.iter().take(2).map(|wanted| wanted.find(&self.names, projection.part));
        let [Ok(Some(Origin::Field { index: label, .. })), Ok(Some(Origin::Field { index: score, .. }))] =
            places.collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_number = |name: &String| parse_number(name.as_bytes()).is_some();
        line_starts(text).take_while(|&start| start < self.start).find(|&start| {
            Self::at(text, start, self.dialect).is_some_and(|row| {
                let is_label = |name: &String| {
                    is_number(name) || Some(name) == projection.options.columns.positive.as_ref()
                };
                !row.is_comment
                    && row.names.len() == self.names.len()
                    && is_number(&row.names[score])
                    && is_label(&row.names[label])
            })
        })
    }
}
