//! Finds the header and the separator: the line and the character that give the named columns.

use std::cmp::Reverse;

use memchr::memchr2_iter;

use super::blocks::TextBlocks;
use super::records::Dialect;
use crate::decode::Projection;
use crate::error::{Error, Fault, Place};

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

/// Whether each row starts with a field that the header has no name for, as R's `write.table` writes it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowNames {
    None,
    /// Their quotes are the evidence, so each must have them.
    Quoted,
    Requested,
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
    if projection.count_named(&header.names) < projection.wanted.len() && text.contains(&0) {
        return Err(Fault::NotText.into());
    }
    match header.row_above(projection, text) {
        Some(start) => Err(Fault::DataAboveHeader(Place::Line(blocks.line_at(header.start)))
            .at(Place::Line(blocks.line_at(start)))),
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
        let named = projection.count_named(&header.names);
        let is_spaced = header.dialect.separator == b' ';
        // A title can hold the names among its words, but the line under it then has another width.
        let fits_rows = !is_spaced
            || header.next_row(text).is_none_or(|(_, width)| width == header.names.len())
            || header.row_names(projection, text) != RowNames::None;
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

    pub(super) fn is_utf8(&self, text: &[u8]) -> bool {
        str::from_utf8(&text[self.start..self.end]).is_ok()
    }

    pub(super) fn row_names(&self, projection: Projection, text: &[u8]) -> RowNames {
        let all_quoted = || {
            let names = Vec::from_iter(self.names.iter().map(|name| format!("\"{name}\"")));
            String::from_utf8_lossy(&text[self.start..self.end]).trim()
                == names.join(&char::from(self.dialect.separator).to_string())
        };
        match self.next_row(text) {
            Some((_, width)) if width != self.names.len() + 1 => RowNames::None,
            _ if projection.options.columns.row_names => RowNames::Requested,
            Some((start, _)) if text[start] == b'"' && all_quoted() => RowNames::Quoted,
            _ => RowNames::None,
        }
    }

    /// Where it starts, and how many fields it has.
    fn next_row(&self, text: &[u8]) -> Option<(usize, usize)> {
        let mut position = self.end;
        while position < text.len() {
            let record = self.dialect.read_record(text, position, |_, _| {}).ok()?;
            if !record.is_blank {
                return Some((position, record.fields));
            }
            position = record.end;
        }
        None
    }

    /// A line above the header that looks like one of its rows.
    fn row_above(&self, projection: Projection, text: &[u8]) -> Option<usize> {
        let row_names = usize::from(self.row_names(projection, text) != RowNames::None);
        line_starts(text).take_while(|&start| start < self.start).find(|&start| {
            Self::at(text, start, self.dialect).is_some_and(|row| {
                !row.is_comment
                    && row.names.len() == row_names + self.names.len()
                    && projection.looks_like_data(&self.names, &row.names[row_names..])
            })
        })
    }
}
