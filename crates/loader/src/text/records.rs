//! Splits delimited text into records and fields.
//!
//! This is not polars' CSV reader or the csv crate, because both can lose rows in silence: polars
//! cuts a long row when only some columns are read, and both let two stray quotes swallow the lines
//! between them. Here a quoted field may span lines only if it closes properly.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};

use super::blocks::after_last_line;
use crate::error::Fault;

/// With a space as the separator, any run of spaces is one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    pub(super) separator: u8,
}

pub(super) struct SplitRecord {
    pub(super) fields: usize,
    /// Every field is empty.
    pub(super) is_blank: bool,
    /// Where the next record starts.
    pub(super) end: usize,
}

impl Dialect {
    /// Passes each field of the record at `position` to `visit`, without its quotes or outer spaces.
    #[inline(always)]
    pub(super) fn read_record<'a>(
        self,
        text: &'a [u8],
        mut position: usize,
        mut visit: impl FnMut(usize, Cow<'a, [u8]>),
    ) -> Result<SplitRecord, Fault> {
        let mut fields = 0;
        let mut is_blank = true;
        loop {
            position = skip_spaces(text, position);
            let field;
            (field, position) = match text.get(position) {
                Some(b'"') => self.quoted_field(text, position)?,
                None | Some(b'\r' | b'\n') if self.separator == b' ' => {
                    return Ok(SplitRecord { fields, is_blank, end: after_line_break(text, position) });
                }
                _ => {
                    let end = self.field_end(text, position);
                    (Cow::Borrowed(text[position..end].trim_ascii()), end)
                }
            };
            is_blank &= field.is_empty();
            visit(fields, field);
            fields += 1;
            if text.get(position) != Some(&self.separator) {
                return Ok(SplitRecord { fields, is_blank, end: after_line_break(text, position) });
            }
            position += 1;
        }
    }

    #[inline(always)]
    fn field_end(self, text: &[u8], mut start: usize) -> usize {
        // Most fields are so short that looking at a few words beats the call into memchr.
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        for bytes in text[start..].as_chunks::<8>().0.iter().take(4) {
            // The lowest bit that this sets is in the first byte that matches.
            let matches = |byte: u8| {
                let differences = u64::from_le_bytes(*bytes) ^ (ONES * u64::from(byte));
                differences.wrapping_sub(ONES) & !differences & (ONES << 7)
            };
            let ends = matches(self.separator) | matches(b'\n') | matches(b'\r');
            if ends != 0 {
                return start + ends.trailing_zeros() as usize / 8;
            }
            start += 8;
        }
        memchr3(self.separator, b'\n', b'\r', &text[start..]).map_or(text.len(), |length| start + length)
    }

    fn quoted_field(self, text: &[u8], open: usize) -> Result<(Cow<'_, [u8]>, usize), Fault> {
        let close = closing_quote(text, open).ok_or(Fault::UnclosedQuote)?;
        let inside = &text[open + 1..close];
        let end = self.field_end(text, close + 1);
        if text[close + 1..end].trim_ascii().is_empty() {
            Ok((unescape(inside), end))
        } else if memchr2(b'\n', b'\r', inside).is_none() {
            // Unquoted text that starts with a quotation. The field count shows whether it split well.
            Ok((Cow::Borrowed(text[open..end].trim_ascii()), end))
        } else {
            Err(Fault::UnclosedQuote)
        }
    }

    /// The end of the last whole record, found by jumping from quote to quote.
    pub(super) fn last_record_end(self, text: &[u8]) -> Option<usize> {
        let end_between = |start: usize, end: usize| Some(start + after_last_line(&text[start..end])?);
        let mut last = None;
        let mut unquoted_from = 0;
        let mut position = 0;
        while let Some(quote) = memchr(b'"', &text[position..]).map(|offset| position + offset) {
            position = quote + 1;
            if self.starts_field(&text[..quote]) {
                last = end_between(unquoted_from, quote).or(last);
                position = closing_quote(text, quote).map_or(text.len(), |close| close + 1);
                unquoted_from = position;
            }
        }
        end_between(unquoted_from, text.len()).or(last)
    }

    fn starts_field(self, before: &[u8]) -> bool {
        let previous = before.iter().rfind(|&&byte| byte != b' ' || byte == self.separator);
        previous.is_none_or(|&byte| byte == self.separator || byte == b'\n' || byte == b'\r')
    }
}

#[inline(always)]
fn skip_spaces(text: &[u8], mut position: usize) -> usize {
    while text.get(position) == Some(&b' ') {
        position += 1;
    }
    position
}

#[inline(always)]
fn after_line_break(text: &[u8], position: usize) -> usize {
    position + if text[position..].starts_with(b"\r\n") { 2 } else { usize::from(position < text.len()) }
}

fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut position = open + 1;
    loop {
        position += memchr(b'"', &text[position..])?;
        if text.get(position + 1) != Some(&b'"') {
            return Some(position);
        }
        position += 2;
    }
}

/// Within quotes, a quote is written twice.
fn unescape(inside: &[u8]) -> Cow<'_, [u8]> {
    if !inside.contains(&b'"') {
        return Cow::Borrowed(inside);
    }
    inside.split(|&byte| byte == b'"').step_by(2).collect::<Vec<_>>().join(&b'"').into()
}
