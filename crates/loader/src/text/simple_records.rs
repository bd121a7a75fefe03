//! Splits records that have no quotes, from a mask of 64 bytes at a time.

use bineval_core::pack_flags;

use super::columns::TextColumns;
use crate::error::Error;

const SPAN: usize = 64;

/// Finds the bytes that end a field or need care: separators, line breaks and quotes.
struct Stops<'a> {
    text: &'a [u8],
    separator: u8,
    /// A bit for each stop that is still to come among the bytes from `start`.
    mask: u64,
    start: usize,
}

impl<'a> Stops<'a> {
    fn new(text: &'a [u8], separator: u8, start: usize) -> Option<Self> {
        let mut stops = Self { text, separator, mask: 0, start };
        stops.find()?;
        Some(stops)
    }

    /// `None` near the end of the text.
    #[inline(always)]
    fn find(&mut self) -> Option<()> {
        let bytes: &[u8; SPAN] = self.text.get(self.start..)?.first_chunk()?;
        let mut flags = [0; SPAN];
        for (flag, &byte) in flags.iter_mut().zip(bytes) {
            *flag = u8::from((byte == self.separator) | (byte == b'\n') | (byte == b'\r') | (byte == b'"'));
        }
        let eights = flags.as_chunks().0.iter().rev();
        self.mask = eights.fold(0, |mask, &eight| mask << 8 | u64::from(pack_flags(eight)));
        Some(())
    }

    #[inline(always)]
    fn take(&mut self) -> Option<usize> {
        while self.mask == 0 {
            self.start += SPAN;
            self.find()?;
        }
        let stop = self.start + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(stop)
    }
}

/// Gives `table` the records from `position` up to the first that is not simple, and returns where that starts.
///
/// `places` gives each field of a row its column in the table, if it has one. The separator is not a space.
pub(super) fn read<'a>(
    table: &mut TextColumns<'a>,
    text: &'a [u8],
    mut position: usize,
    separator: u8,
    places: &[Option<usize>],
) -> Result<usize, Error> {
    let Some(mut stops) = Stops::new(text, separator, position) else { return Ok(position) };
    while let Some(end) = read_record(table, &mut stops, position, places) {
        table.end_record(position)?;
        position = end;
    }
    table.discard_record();
    Ok(position)
}

/// Where the record ends, if it has no quote, the right number of fields, and a wanted one that is not empty.
#[inline(always)]
fn read_record<'a>(
    table: &mut TextColumns<'a>,
    stops: &mut Stops<'a>,
    mut start: usize,
    places: &[Option<usize>],
) -> Option<usize> {
    let text = stops.text;
    let mut is_filled = false;
    for (index, place) in places.iter().enumerate() {
        let stop = stops.take()?;
        if let Some(place) = *place {
            let field = text[start..stop].trim_ascii();
            is_filled |= !field.is_empty();
            table.columns[place].push(field.into());
        }
        start = stop + 1;
        if index + 1 < places.len() {
            (text[stop] == stops.separator).then_some(())?;
        } else if text[stop] != b'\n' {
            start = Some(stops.take()? + 1).filter(|&end| text[stop..end] == *b"\r\n")?;
        }
    }
    is_filled.then_some(start)
}
