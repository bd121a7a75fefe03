//! Parquet's hybrid of repeated and bit-packed runs, which holds levels and dictionary indexes.

use std::ops::Range;

use crate::values::BITS;

/// Values are packed this many at a time.
const GROUP: usize = 8;
/// A repeated value is written this many at a time, past the end of its run, so that few runs take a second step.
const STRIDE: usize = 64;
/// The widest group, and room to read 8 bytes at its last value.
const WINDOW: usize = 32 + 8;

/// An index into a dictionary, in the narrowest type that has room.
pub(super) trait Index: Copy + Default + Ord + Into<u32> {
    fn truncated(bits: u64) -> Self;
}

#[expect(clippy::cast_possible_truncation, reason = "the width was checked")]
impl Index for u8 {
    #[inline(always)]
    fn truncated(bits: u64) -> Self {
        bits as u8
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the width was checked")]
impl Index for u32 {
    #[inline(always)]
    fn truncated(bits: u64) -> Self {
        bits as u32
    }
}

enum HybridRun<'a> {
    Repeated(u64),
    /// From the run's first byte to the end of the page.
    Packed(&'a [u8]),
}

/// Takes the next run off `bytes`, with its number of values. It is `None` for one that is cut, empty or too wide.
#[inline(always)]
fn take_run<'a>(bytes: &mut &'a [u8], width: usize) -> Option<(HybridRun<'a>, usize)> {
    let header = take_varint(bytes)?;
    let count = usize::try_from(header >> 1).ok().filter(|&count| count > 0)?;
    if header & 1 == 1 {
        let packed = *bytes;
        bytes.split_off(..count.checked_mul(width)?)?;
        return Some((HybridRun::Packed(packed), count.checked_mul(GROUP)?));
    }
    let value = match bytes.split_off(..width.div_ceil(8))? {
        &[only] => only.into(),
        several => several.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    };
    (value >> width == 0).then_some((HybridRun::Repeated(value), count))
}

#[inline(always)]
fn take_varint(bytes: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return value.try_into().ok();
        }
    }
    None
}

/// Whether the first `count` levels are all the `highest`, as they are in a page without nulls.
pub(super) fn are_all_highest(mut bytes: &[u8], highest: u8, mut count: usize) -> bool {
    let width = (u8::BITS - highest.leading_zeros()) as usize;
    let full_group =
        (0..GROUP).fold(0, |group, place| group | u64::from(highest) << (place * width)).to_le_bytes();
    while count > 0 {
        let Some((run, len)) = take_run(&mut bytes, width) else { return false };
        let len = len.min(count);
        let is_set = match run {
            HybridRun::Repeated(level) => level == u64::from(highest),
            HybridRun::Packed(bits) => {
                let (whole, extra) = (len * width / 8, len * width % 8);
                bits[..whole]
                    .iter()
                    .zip(full_group[..width].iter().cycle())
                    .all(|(found, full)| found == full)
                    && (extra == 0
                        || (bits[whole] ^ full_group[whole % width]).trailing_zeros() as usize >= extra)
            }
        };
        if !is_set {
            return false;
        }
        count -= len;
    }
    true
}

/// The `wanted` indexes of a page's values, which start with their width. `room` is grown as needed.
pub(super) fn indexes<'a, I: Index>(
    mut bytes: &[u8],
    wanted: Range<usize>,
    room: &'a mut Vec<I>,
) -> Option<&'a [I]> {
    let width = usize::from(*bytes.split_off_first()?);
    if width > 8 * size_of::<I>() {
        return None;
    }
    room.resize(room.len().max(wanted.len() + GROUP + STRIDE), I::default());
    // Whole runs and groups are passed over, which leaves fewer than a group to decode in vain.
    let mut to_skip = wanted.start;
    let mut filled = 0;
    while filled < to_skip + wanted.len() {
        let (mut run, mut len) = take_run(&mut bytes, width)?;
        if filled == 0 {
            if len <= to_skip {
                to_skip -= len;
                continue;
            }
            let groups = to_skip / GROUP;
            (to_skip, len) = (to_skip % GROUP, len - groups * GROUP);
            if let HybridRun::Packed(packed) = &mut run {
                *packed = &packed[groups * width..];
            }
        }
        let len = len.min(to_skip + wanted.len() - filled);
        match run {
            HybridRun::Repeated(value) => {
                let strides = room[filled..].as_chunks_mut::<STRIDE>().0;
                for stride in &mut strides[..len.div_ceil(STRIDE)] {
                    // Hidden, so that a short run costs a few stores and no call to fill memory.
                    *std::hint::black_box(stride) = [I::truncated(value); STRIDE];
                }
            }
            HybridRun::Packed(packed) => {
                unpack(packed, width, &mut room[filled..].as_chunks_mut().0[..len.div_ceil(GROUP)])
            }
        }
        filled += len;
    }
    Some(&room[to_skip..filled])
}

#[inline(always)]
fn unpack<I: Index>(packed: &[u8], width: usize, groups: &mut [[I; GROUP]]) {
    if width == 1 {
        for (group, &byte) in groups.iter_mut().zip(packed) {
            *group = BITS[usize::from(byte)].map(|bit| I::truncated(bit.into()));
        }
        return;
    }
    if width == 8 {
        groups
            .as_flattened_mut()
            .iter_mut()
            .zip(packed)
            .for_each(|(value, &byte)| *value = I::truncated(byte.into()));
        return;
    }
    let width = width.min(32);
    for (index, group) in groups.iter_mut().enumerate() {
        let bytes = &packed[index * width..];
        let mut padded = [0; WINDOW];
        let window = bytes.first_chunk::<WINDOW>().unwrap_or_else(|| {
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        });
        for (place, value) in group.iter_mut().enumerate() {
            let bit = place * width;
            let word = window[bit / 8..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
            *value = I::truncated(word >> (bit % 8) & ((1 << width) - 1));
        }
    }
}
