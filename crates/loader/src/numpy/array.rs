//! One array as its header describes it, and the elements that a path picks from it.

use std::ops::Range;

use npyz::{DType, NpyHeader, Order, TypeStr};

use super::FORMAT;
use super::checksum::Checksum;
use crate::error::Fault;
use crate::guard::guarded;
use crate::path::{Step, field_of, needs_field};
use crate::source::ByteSource;

const MOST_HEADER_BYTES: usize = 1 << 20;
/// Enough for 5,000 plain fields.
const MOST_PARSING_STEPS: u64 = 1 << 22;

pub(super) struct Array {
    pub(super) source: ByteSource,
    pub(super) is_fortran: bool,
    /// Set if `source` is an archive that has it stored.
    pub(super) checksum: Option<Checksum>,
    dtype: DType,
    /// Where its first element is in `source`.
    start: u64,
    axes: Vec<Axis>,
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) len: u64,
    /// The bytes from one element to the next.
    pub(super) stride: u64,
}

/// Elements of one plain type.
pub(super) struct View {
    pub(super) dtype: TypeStr,
    pub(super) start: u64,
    /// Without those of length 1.
    pub(super) axes: Vec<Axis>,
}

impl Array {
    /// `bytes` is the part of `source` that is one `.npy` file.
    pub(super) fn open(source: ByteSource, bytes: Range<u64>) -> Result<Self, Fault> {
        let (version, text_start, text_len) = match source.read(bytes.start, 12)?[..] {
            [0x93, b'N', b'U', b'M', b'P', b'Y', 1, 0, a, b, ..] => {
                (1, 10, u16::from_le_bytes([a, b]).into())
            }
            [0x93, b'N', b'U', b'M', b'P', b'Y', version @ (2 | 3), 0, a, b, c, d] => {
                (version, 12, u32::from_le_bytes([a, b, c, d]) as usize)
            }
            _ => return Err(Fault::corrupt(FORMAT, "it does not start as version 1, 2 or 3 does")),
        };
        let header_len = text_len.saturating_add(text_start);
        if header_len > MOST_HEADER_BYTES {
            return Err(Fault::PastLimit("its header claims more than 1 MiB".to_owned()));
        }
        let header = source.read(bytes.start, header_len)?;
        check_nesting(&header[text_start..])?;
        let header = as_version_3(version, &header[text_start..]);
        let header = guarded(FORMAT, || NpyHeader::from_reader(&header[..]))?;
        if header.uses_pickled_array() {
            return Err(Fault::Layout(
                "the array holds Python objects, which bineval never unpickles. Save it with a type such as float or str".to_owned(),
            ));
        }
        let (dtype, is_fortran) = (header.dtype(), header.order() == Order::Fortran);
        let mut axes = Vec::from_iter(header.shape().iter().map(|&len| Axis { len, stride: 0 }));
        let mut size = size_of_type(&dtype);
        let mut fastest_first = Vec::from_iter(&mut axes);
        if !is_fortran {
            fastest_first.reverse();
        }
        for axis in fastest_first {
            axis.stride = size;
            size = size.saturating_mul(axis.len);
        }
        let start = bytes.start + header_len as u64;
        match bytes.end.checked_sub(start) {
            Some(len) if len == size => Ok(Self { source, is_fortran, checksum: None, dtype, start, axes }),
            Some(len) if len > size => {
                Err(Fault::corrupt(FORMAT, "there is more after its array. Were several saved to one file?"))
            }
            _ => Err(Fault::corrupt(FORMAT, "it has fewer bytes than its shape takes")),
        }
    }

    /// Empty unless it is structured.
    pub(super) fn field_names(&self) -> Vec<String> {
        field_names(&self.dtype)
    }

    /// `field` is a place among its own fields, which is taken before `path`.
    pub(super) fn view(&self, name: &str, field: Option<usize>, path: &[Step]) -> Result<View, Fault> {
        let mut cursor = PathCursor { dtype: &self.dtype, start: self.start, axes: self.axes.clone() };
        field.into_iter().for_each(|field| cursor.enter_field(field));
        for step in path {
            match (step.index, cursor.dtype) {
                (Some(index), _) => cursor.pick_on_last_axis(index)?,
                (None, DType::Record(_)) => cursor.enter_field(field_of(step, &field_names(cursor.dtype))?),
                (None, _) => return Err(Fault::NotAList),
            }
        }
        let DType::Plain(dtype) = cursor.dtype else {
            return Err(needs_field(name, &field_names(cursor.dtype)));
        };
        cursor.axes.retain(|axis| axis.len != 1);
        Ok(View { dtype: dtype.clone(), start: cursor.start, axes: cursor.axes })
    }
}

/// Part of the way along a path.
struct PathCursor<'a> {
    dtype: &'a DType,
    start: u64,
    axes: Vec<Axis>,
}

impl PathCursor<'_> {
    /// A field that is an array adds its axes.
    fn enter_field(&mut self, place: usize) {
        let DType::Record(fields) = self.dtype else { return };
        self.start = fields[..place]
            .iter()
            .fold(self.start, |start, field| start.saturating_add(size_of_type(&field.dtype)));
        self.dtype = &fields[place].dtype;
        while let DType::Array(len, item) = self.dtype {
            self.axes.push(Axis { len: *len, stride: size_of_type(item) });
            self.dtype = item;
        }
    }

    fn pick_on_last_axis(&mut self, index: usize) -> Result<(), Fault> {
        // On the one axis that there is, an index would leave one row.
        let axis = self.axes.pop().filter(|_| !self.axes.is_empty()).ok_or(Fault::NotAList)?;
        if index as u64 >= axis.len {
            return Err(Fault::NoElement { index, length: usize::try_from(axis.len).unwrap_or(usize::MAX) });
        }
        self.start = self.start.saturating_add(axis.stride.saturating_mul(index as u64));
        Ok(())
    }
}

impl View {
    pub(super) fn shape(&self) -> Vec<u64> {
        self.axes.iter().map(|axis| axis.len).collect()
    }

    pub(super) fn size_of_element(&self) -> usize {
        self.dtype.num_bytes().unwrap_or(0)
    }

    /// Set if its elements lie equally far apart in C order.
    pub(super) fn even_stride(&self) -> Option<u64> {
        let is_even =
            self.axes.windows(2).all(|pair| pair[0].stride == pair[1].stride.saturating_mul(pair[1].len));
        is_even.then(|| self.axes.last().map_or(self.size_of_element() as u64, |axis| axis.stride))
    }

    /// How far from `start` the element is that has this place in C order.
    pub(super) fn offset_of(&self, mut element: u64) -> u64 {
        let mut offset = 0;
        for axis in self.axes.iter().rev() {
            offset += element % axis.len * axis.stride;
            element /= axis.len;
        }
        offset
    }
}

fn field_names(dtype: &DType) -> Vec<String> {
    match dtype {
        DType::Record(fields) => fields.iter().map(|field| field.name.clone()).collect(),
        _ => Vec::new(),
    }
}

fn size_of_type(dtype: &DType) -> u64 {
    dtype.num_bytes().map_or(u64::MAX, |size| size as u64)
}

/// The header is a Python literal, whose parser may go over what is in brackets several times for each level.
fn check_nesting(text: &[u8]) -> Result<(), Fault> {
    let (mut depth, mut steps) = (0u32, 0u64);
    for byte in text.trim_ascii() {
        depth = (depth + u32::from(b"([{".contains(byte))).saturating_sub(b")]}".contains(byte).into());
        steps = steps.saturating_add(3u64.saturating_pow(depth));
    }
    match steps {
        ..=MOST_PARSING_STEPS => Ok(()),
        _ => Err(Fault::PastLimit("its header is too long for how deeply it is nested".to_owned())),
    }
}

/// Before version 3, a header is in Latin-1. npyz takes them all for UTF-8.
fn as_version_3(version: u8, text: &[u8]) -> Vec<u8> {
    let text = if version < 3 {
        String::from_iter(text.iter().map(|&byte| char::from(byte))).into_bytes()
    } else {
        text.to_vec()
    };
    [b"\x93NUMPY\x03\x00", &text.len().to_le_bytes()[..4], &text].concat()
}
