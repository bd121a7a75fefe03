//! NumPy's elements, of any byte order and however far apart, as a column.

use npyz::{Endianness, TimeUnits, TypeChar, TypeStr};
use polars_arrow::array::{Array, MutableBinaryViewArray, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType, TimeUnit};
use polars_arrow::types::NativeType;
use polars_utils::float16::pf16;

use crate::error::Fault;
use crate::values::{Borrowed, Column};

/// Some elements. The first is at the start of `bytes`, and the last at their end.
pub(super) struct Elements<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) stride: usize,
    pub(super) dtype: &'a TypeStr,
}

pub(super) enum ElementValues {
    /// Packing these into Arrow's bits would take longer than the rest of the work.
    Flags(Vec<bool>),
    Arrow(Box<dyn Array>),
}

impl ElementValues {
    pub(super) fn column(&self) -> Result<Column<'_>, Fault> {
        match self {
            Self::Flags(flags) => Ok(Borrowed::Bool(flags).column(0..flags.len())),
            Self::Arrow(array) => Column::of_arrow(array.as_ref(), "", &[]),
        }
    }
}

impl Elements<'_> {
    pub(super) fn values(&self) -> Result<ElementValues, Fault> {
        let unusable = || Fault::ColumnType(self.dtype.to_string());
        Ok(ElementValues::Arrow(match (self.dtype.type_char(), self.dtype.size_field()) {
            (TypeChar::Bool, 1) => return Ok(ElementValues::Flags(self.gather(|[byte]| byte != 0))),
            (TypeChar::Int, 1) => self.numbers(i8::from_le_bytes),
            (TypeChar::Int, 2) => self.numbers(i16::from_le_bytes),
            (TypeChar::Int, 4) => self.numbers(i32::from_le_bytes),
            (TypeChar::Int, 8) => self.numbers(i64::from_le_bytes),
            (TypeChar::Uint, 1) => self.bytes(),
            (TypeChar::Uint, 2) => self.numbers(u16::from_le_bytes),
            (TypeChar::Uint, 4) => self.numbers(u32::from_le_bytes),
            (TypeChar::Uint, 8) => self.numbers(u64::from_le_bytes),
            (TypeChar::Float, 2) => {
                self.numbers(|bytes| f32::from(<pf16 as NativeType>::from_le_bytes(bytes)))
            }
            (TypeChar::Float, 4) => self.numbers(f32::from_le_bytes),
            (TypeChar::Float, 8) => self.numbers(f64::from_le_bytes),
            (TypeChar::DateTime, 8) => self.times().ok_or_else(unusable)?,
            (TypeChar::ByteStr, 1..) => self.text(<[u8]>::to_vec),
            (TypeChar::UnicodeStr, 1..) => self.text(|element| self.utf8(element)),
            _ => return Err(unusable()),
        }))
    }

    fn is_big_endian(&self) -> bool {
        self.dtype.endianness() == Endianness::Big
    }

    /// `convert` is given each element with its lowest byte first.
    fn gather<T, const BYTES: usize>(&self, convert: impl Fn([u8; BYTES]) -> T) -> Vec<T> {
        let first = |element: &[u8]| element.first_chunk().copied().unwrap_or([0; BYTES]);
        if self.is_big_endian() {
            let swapped = |bytes: [u8; BYTES]| std::array::from_fn(|place| bytes[BYTES - 1 - place]);
            return self.bytes.chunks(self.stride).map(|element| convert(swapped(first(element)))).collect();
        }
        if self.stride == BYTES {
            return self.bytes.as_chunks().0.iter().map(|&bytes| convert(bytes)).collect();
        }
        // With a stride that the compiler knows, the loop is unrolled. These are those of a label beside a score.
        match self.stride {
            5 => self.gather_every(5, convert),
            8 => self.gather_every(8, convert),
            9 => self.gather_every(9, convert),
            12 => self.gather_every(12, convert),
            16 => self.gather_every(16, convert),
            stride => self.gather_every(stride, convert),
        }
    }

    #[inline(always)]
    fn gather_every<T, const BYTES: usize>(
        &self,
        stride: usize,
        convert: impl Fn([u8; BYTES]) -> T,
    ) -> Vec<T> {
        // Whole strides keep the loop free of checks. The last element has no gap after it.
        let strides = self.bytes.chunks_exact(stride.max(BYTES));
        let mut values = Vec::with_capacity(strides.len() + 1);
        let last = strides.remainder().first_chunk().copied();
        values.extend(strides.map(|element| convert(std::array::from_fn(|place| element[place]))));
        values.extend(last.map(convert));
        values
    }

    fn numbers<T: NativeType, const BYTES: usize>(
        &self,
        convert: impl Fn([u8; BYTES]) -> T,
    ) -> Box<dyn Array> {
        PrimitiveArray::from_vec(self.gather(convert)).boxed()
    }

    /// Masks are mostly of this type, and labels are read fastest from a signed one.
    fn bytes(&self) -> Box<dyn Array> {
        let signed = self.gather(i8::from_le_bytes);
        if signed.iter().fold(0, |bits, byte| bits | byte) >= 0 {
            return PrimitiveArray::from_vec(signed).boxed();
        }
        self.numbers(|[byte]| i32::from(byte))
    }

    fn times(&self) -> Option<Box<dyn Array>> {
        const NOT_A_TIME: i64 = i64::MIN;
        let instants = |unit| ArrowDataType::Timestamp(unit, None);
        let (dtype, factor) = match self.dtype.time_units()? {
            TimeUnits::Day => (ArrowDataType::Date64, 86_400_000),
            TimeUnits::Hour => (instants(TimeUnit::Second), 3600),
            TimeUnits::Minute => (instants(TimeUnit::Second), 60),
            TimeUnits::Second => (instants(TimeUnit::Second), 1),
            TimeUnits::Millisecond => (instants(TimeUnit::Millisecond), 1),
            TimeUnits::Microsecond => (instants(TimeUnit::Microsecond), 1),
            TimeUnits::Nanosecond => (instants(TimeUnit::Nanosecond), 1),
            _ => return None,
        };
        let ticks = self.gather(i64::from_le_bytes).into_iter();
        Some(
            PrimitiveArray::from_iter(
                ticks.map(|ticks| (ticks != NOT_A_TIME).then(|| ticks.saturating_mul(factor))),
            )
            .to(dtype)
            .boxed(),
        )
    }

    /// Text is padded with zeros to its type's size.
    fn text(&self, decode: impl Fn(&[u8]) -> Vec<u8>) -> Box<dyn Array> {
        let size = self.dtype.num_bytes().unwrap_or(0);
        let mut texts = MutableBinaryViewArray::<[u8]>::new();
        for text in self.bytes.chunks(self.stride).map(|element| decode(&element[..size])) {
            texts.push_value(&text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
        }
        texts.freeze().boxed()
    }

    fn utf8(&self, utf32: &[u8]) -> Vec<u8> {
        let code = if self.is_big_endian() { u32::from_be_bytes } else { u32::from_le_bytes };
        let characters = utf32
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| char::from_u32(code(bytes)).unwrap_or(char::REPLACEMENT_CHARACTER));
        String::from_iter(characters).into_bytes()
    }
}
