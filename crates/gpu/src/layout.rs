//! Rows in a buffer, as `shaders/rows.wgsl` reads them: a header, a bit for each label, and then each column's raw bits.
//!
//! Rows come in lines of 64. Each batch starts a new line, so that threads write side by side and share no word.

use std::ops::Range;

use bineval_core::{Batch, Scores, pack_flags};
use bineval_shaders::BatchHeader;
use wgpu::{Buffer, CommandEncoder};

use crate::Error;
use crate::error::failed;

pub(crate) const LINE_ROWS: usize = 64;
const HEADER_BYTES: u64 = size_of::<BatchHeader>() as u64;
const QUAD_BYTES: u64 = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct RowKind {
    pub(crate) is_wide: bool,
    pub(crate) is_weighted: bool,
    pub(crate) is_sliced: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct RowsOnDevice<'a> {
    pub(crate) buffer: &'a Buffer,
    pub(crate) kind: RowKind,
    pub(crate) quads: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) kind: RowKind,
    /// How many the buffer has room for.
    pub(crate) lines: u64,
}

/// A column that the rows lack has lines of no bytes.
#[derive(Clone, Copy)]
struct ColumnSpan {
    start: u64,
    line_bytes: u64,
}

impl RowKind {
    pub(crate) fn of(batch: Batch, slices: Option<&[u32]>) -> Self {
        let is_wide = matches!(batch.scores, Scores::F64(_));
        Self { is_wide, is_weighted: batch.weights.is_some(), is_sliced: slices.is_some() }
    }

    /// The bytes in one line of labels, scores, weights and slices.
    fn column_line_bytes(self) -> [u64; 4] {
        let row_bits = [
            1,
            if self.is_wide { 64 } else { 32 },
            64 * u64::from(self.is_weighted),
            32 * u64::from(self.is_sliced),
        ];
        row_bits.map(|bits| bits * LINE_ROWS as u64 / 8)
    }

    pub(crate) fn line_bytes(self) -> u64 {
        self.column_line_bytes().iter().sum()
    }
}

impl Layout {
    pub(crate) fn new(kind: RowKind, buffer: &Buffer) -> Self {
        // An even number, so that the labels end on a quad.
        Self { kind, lines: (buffer.size() - HEADER_BYTES) / kind.line_bytes() / 2 * 2 }
    }

    fn columns(self) -> [ColumnSpan; 4] {
        let mut end = HEADER_BYTES;
        self.kind.column_line_bytes().map(|line_bytes| {
            let start = end;
            end += self.lines * line_bytes;
            ColumnSpan { start, line_bytes }
        })
    }

    #[expect(clippy::cast_possible_truncation, reason = "a buffer of rows is far smaller than 4 GiB")]
    pub(crate) fn header(self, used_lines: u64) -> BatchHeader {
        let [_, scores_at, weights_at, slices_at] =
            self.columns().map(|column| (column.start / QUAD_BYTES) as u32);
        BatchHeader { quads: (used_lines * LINE_ROWS as u64 / 4) as u32, scores_at, weights_at, slices_at }
    }

    /// Writes rows to `lines` of a mapped buffer, which no other thread is writing to.
    pub(crate) fn write(
        self,
        staging: &Buffer,
        lines: Range<u64>,
        batch: Batch,
        slices: Option<&[u32]>,
    ) -> Result<(), Error> {
        let labels = pack(batch.labels);
        let contents: [&[u8]; 4] = [
            &labels,
            match batch.scores {
                Scores::F32(scores) => bytemuck::cast_slice(scores),
                Scores::F64(scores) => bytemuck::cast_slice(scores),
            },
            bytemuck::cast_slice(batch.weights.unwrap_or_default()),
            bytemuck::cast_slice(slices.unwrap_or_default()),
        ];
        for (column, bytes) in self.columns().into_iter().zip(contents).filter(|(_, bytes)| !bytes.is_empty())
        {
            let mut view =
                staging.get_mapped_range_mut(column.at(lines.start)..column.at(lines.end)).map_err(failed)?;
            view.slice(..bytes.len()).copy_from_slice(bytes);
            // A score of all ones marks a row as padding.
            view.slice(bytes.len()..).fill(0xff);
        }
        Ok(())
    }

    /// Copies the header and the first `lines` of a staging buffer to a buffer of the same kind of row.
    pub(crate) fn copy(
        self,
        encoder: &mut CommandEncoder,
        staging: &Buffer,
        lines: u64,
        target: &Buffer,
        first_line: u64,
    ) {
        encoder.copy_buffer_to_buffer(staging, 0, target, 0, HEADER_BYTES);
        let columns = self.columns().into_iter().zip(Self::new(self.kind, target).columns());
        for (from, to) in columns.filter(|(from, _)| from.line_bytes > 0) {
            encoder.copy_buffer_to_buffer(
                staging,
                from.start,
                target,
                to.at(first_line),
                lines * from.line_bytes,
            );
        }
    }
}

impl ColumnSpan {
    fn at(self, line: u64) -> u64 {
        self.start + line * self.line_bytes
    }
}

/// A bit for each label, lowest first.
fn pack(labels: &[bool]) -> Vec<u8> {
    let (whole_bytes, rest) = bytemuck::cast_slice::<_, u8>(labels).as_chunks::<8>();
    let mut bytes = Vec::with_capacity(whole_bytes.len() + 1);
    bytes.extend(whole_bytes.iter().map(|&eight| pack_flags(eight)));
    if !rest.is_empty() {
        bytes.push(pack_flags(std::array::from_fn(|row| rest.get(row).copied().unwrap_or(0))));
    }
    bytes
}
