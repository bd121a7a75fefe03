//! Packed bits as bytes, eight at a time.

use std::ops::Range;

use polars_arrow::bitmap::Bitmap;

/// The bits of each byte, lowest first.
pub(crate) static BITS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = if (index / 8) >> (index % 8) & 1 == 1 { 1 } else { 0 };
        index += 1;
    }
    table
};

/// A 0 or a 1 for each of these rows.
pub(super) fn as_bytes(bitmap: &Bitmap, rows: Range<usize>) -> Vec<u8> {
    let (bytes, offset, _) = bitmap.as_slice();
    let first = offset + rows.start;
    let packed = &bytes[first / 8..(offset + rows.end).div_ceil(8)];
    let unpacked = Vec::from_iter(packed.iter().map(|&byte| BITS[usize::from(byte)]));
    unpacked.as_flattened()[first % 8..][..rows.len()].to_vec()
}
