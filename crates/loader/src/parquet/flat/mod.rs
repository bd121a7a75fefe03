//! Decodes the commonest pages in half of polars' time: numbers, times or dictionary text, in no list and with no nulls.
//!
//! It reports no fault. Whatever it does not expect, it leaves to polars, so each message has one source.

mod hybrid;
mod pages;

use std::ops::Range;

use polars_arrow::array::{
    Array, DictionaryArray, DictionaryKey, MutableBinaryViewArray, PrimitiveArray, StructArray,
};
use polars_arrow::datatypes::ArrowDataType as Type;
use polars_arrow::types::NativeType;
use polars_parquet::parquet::schema::types::PhysicalType;
use polars_parquet::read::ColumnChunkMetadata;
use polars_parquet_format::Encoding;

use self::hybrid::Index;
use self::pages::PageBuffers;
use super::nesting::struct_of;
use super::page::Page;
use crate::source::ByteSource;

/// One thread's working memory.
#[derive(Default)]
pub(super) struct Buffers {
    dictionary: PageBuffers,
    data: DataBuffers,
    /// The arrays of the last task. Freeing megabytes for each task, between the small pieces of a tally, left the
    /// allocator holding a sixth more than a small budget.
    spent: Vec<Box<dyn Array>>,
}

impl Buffers {
    /// Keeps those of a task's arrays that it could have made, in place of any earlier ones.
    pub(super) fn keep(&mut self, mut arrays: Vec<Box<dyn Array>>) {
        for array in &mut arrays {
            while let Some([only]) = array.as_any().downcast_ref::<StructArray>().map(StructArray::values) {
                *array = only.clone();
            }
        }
        arrays.retain(|array| array.dtype().to_physical_type().is_primitive() && array.validity().is_none());
        self.spent = arrays;
    }

    /// An empty list with room for these rows, in the memory of a spent array if there is one of its type.
    fn list_for<T: NativeType>(&mut self, rows: usize) -> Vec<T> {
        let mut spent =
            self.spent.iter_mut().filter_map(|array| array.as_any_mut().downcast_mut::<PrimitiveArray<T>>());
        let unshared =
            spent.find(|array| !array.is_empty()).and_then(|array| std::mem::take(array).into_mut().right());
        let mut list = unshared.map(|array| array.into_inner().1).unwrap_or_default();
        list.clear();
        list.reserve_exact(rows);
        list
    }
}

#[derive(Default)]
struct DataBuffers {
    pages: PageBuffers,
    byte_indexes: Vec<u8>,
    indexes: Vec<u32>,
}

/// Some rows of a column chunk, and the pages that hold them.
pub(super) struct StoredRows<'a> {
    pub(super) source: &'a ByteSource,
    pub(super) chunk: &'a ColumnChunkMetadata,
    /// Only if some page needs it.
    pub(super) dictionary: Option<&'a Page>,
    pub(super) pages: &'a [Page],
    pub(super) rows: &'a Range<usize>,
}

impl StoredRows<'_> {
    /// Integers may come in a narrower type than `dtype`, and text comes as keys to its dictionary.
    pub(super) fn decode(&self, dtype: &Type, buffers: &mut Buffers) -> Option<Box<dyn Array>> {
        let descriptor = &self.chunk.descriptor().descriptor;
        let is_known = |page: &Page| page.needs_dictionary() || page.encoding == Encoding::PLAIN;
        if descriptor.max_rep_level > 0 || !self.pages.iter().all(is_known) {
            return None;
        }
        match (dtype, descriptor.primitive_type.physical_type) {
            (Type::Struct(only), _) => {
                struct_of(only, vec![self.decode(&only.first()?.dtype, buffers)?], None)
            }
            (Type::Float32, PhysicalType::Float) => self.numbers(buffers, f32::from_le_bytes),
            (Type::Float64, PhysicalType::Double) => self.numbers(buffers, f64::from_le_bytes),
            (Type::Int8, PhysicalType::Int32) => {
                self.numbers(buffers, |bytes: [u8; 4]| bytes[0].cast_signed())
            }
            (Type::Int32, PhysicalType::Int32) => {
                self.small_integers::<4>(buffers).or_else(|| self.numbers(buffers, i32::from_le_bytes))
            }
            (Type::Int64, PhysicalType::Int64) => {
                self.small_integers::<8>(buffers).or_else(|| self.numbers(buffers, i64::from_le_bytes))
            }
            (Type::Int16 | Type::UInt8 | Type::UInt16 | Type::UInt32, PhysicalType::Int32) => {
                self.small_integers::<4>(buffers)
            }
            (Type::Date32, PhysicalType::Int32) => self.times(dtype, buffers, i32::from_le_bytes),
            // `dtype` has the file's own unit, so no value needs scaling.
            (Type::Timestamp(..), PhysicalType::Int64) => self.times(dtype, buffers, i64::from_le_bytes),
            (Type::Utf8View, PhysicalType::ByteArray) => self.text(buffers),
            _ => None,
        }
    }

    fn numbers<T: NativeType, const BYTES: usize>(
        &self,
        buffers: &mut Buffers,
        convert: impl Fn([u8; BYTES]) -> T + Copy,
    ) -> Option<Box<dyn Array>> {
        Some(PrimitiveArray::from_vec(self.values(buffers, convert)?).boxed())
    }

    fn times<T: NativeType, const BYTES: usize>(
        &self,
        dtype: &Type,
        buffers: &mut Buffers,
        convert: impl Fn([u8; BYTES]) -> T + Copy,
    ) -> Option<Box<dyn Array>> {
        Some(PrimitiveArray::from_vec(self.values(buffers, convert)?).to(dtype.clone()).boxed())
    }

    fn values<T: NativeType, const BYTES: usize>(
        &self,
        buffers: &mut Buffers,
        convert: impl Fn([u8; BYTES]) -> T + Copy,
    ) -> Option<Vec<T>> {
        let mut values = buffers.list_for(self.rows.len());
        let Buffers { dictionary, data: buffers, .. } = buffers;
        let dictionary = self.dictionary.map_or(Some(&[][..]), |page| self.plain(page, dictionary))?;
        for page in self.pages {
            if page.needs_dictionary() {
                self.look_up(page, (dictionary, convert), buffers, &mut values)?;
            } else {
                let wanted = &self.plain(page, &mut buffers.pages)?[self.wanted(page)];
                values.extend(wanted.iter().map(|&bytes| convert(bytes)));
            }
        }
        Some(values)
    }

    /// Labels are mostly 0 and 1 in a wide type. Integers from 0 to 127 take a byte each here.
    fn small_integers<const BYTES: usize>(&self, buffers: &mut Buffers) -> Option<Box<dyn Array>> {
        let page = self.dictionary.filter(|page| page.values <= 128 && self.is_all_coded())?;
        let small = |bytes: &[u8; BYTES]| {
            i8::try_from(bytes[0]).ok().filter(|_| bytes[1..].iter().all(|&byte| byte == 0))
        };
        let dictionary =
            self.plain(page, &mut buffers.dictionary)?.iter().map(small).collect::<Option<Vec<_>>>()?;
        let mut values = buffers.list_for(self.rows.len());
        self.pages.iter().try_for_each(|page| {
            self.look_up(page, (&dictionary, |value| value), &mut buffers.data, &mut values)
        })?;
        Some(PrimitiveArray::from_vec(values).boxed())
    }

    fn text(&self, buffers: &mut Buffers) -> Option<Box<dyn Array>> {
        let page = self.dictionary.filter(|_| self.is_all_coded())?;
        let buffers = &mut buffers.data;
        let mut bytes = buffers.pages.values(self.source, self.chunk, page)?;
        let mut dictionary = MutableBinaryViewArray::<str>::new();
        while let Some((len, rest)) = bytes.split_first_chunk() {
            let text;
            (text, bytes) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
            dictionary.push_value(str::from_utf8(text).ok()?);
        }
        if !bytes.is_empty() || dictionary.len() != page.values {
            return None;
        }
        let dictionary = dictionary.freeze().boxed();
        if dictionary.len() > 1 << u8::BITS {
            return self.keys_to(dictionary, &mut buffers.pages, &mut buffers.indexes);
        }
        self.keys_to(dictionary, &mut buffers.pages, &mut buffers.byte_indexes)
    }

    fn keys_to<K: Index + DictionaryKey>(
        &self,
        dictionary: Box<dyn Array>,
        buffers: &mut PageBuffers,
        room: &mut Vec<K>,
    ) -> Option<Box<dyn Array>> {
        let mut keys = Vec::with_capacity(self.rows.len());
        for page in self.pages {
            let bytes = buffers.values(self.source, self.chunk, page)?;
            keys.extend_from_slice(hybrid::indexes(bytes, self.wanted(page), room)?);
        }
        if highest(&keys) >= dictionary.len() {
            return None;
        }
        let dtype = Type::Dictionary(K::KEY_TYPE, dictionary.dtype().clone().into(), false);
        // SAFETY: every key was just found to be within the dictionary. polars' own check is slower,
        // and lets a key through that is just past the end.
        let array =
            unsafe { DictionaryArray::try_new_unchecked(dtype, PrimitiveArray::from_vec(keys), dictionary) };
        Some(array.ok()?.boxed())
    }

    fn is_all_coded(&self) -> bool {
        self.pages.iter().all(Page::needs_dictionary)
    }

    /// Which of a page's values are among the rows.
    fn wanted(&self, page: &Page) -> Range<usize> {
        self.rows.start.saturating_sub(page.rows.start)..page.values.min(self.rows.end - page.rows.start)
    }

    fn plain<'b, const BYTES: usize>(
        &self,
        page: &Page,
        buffers: &'b mut PageBuffers,
    ) -> Option<&'b [[u8; BYTES]]> {
        let (values, rest) = buffers.values(self.source, self.chunk, page)?.as_chunks();
        (values.len() == page.values && rest.is_empty()).then_some(values)
    }

    /// The dictionary comes with what converts its entries.
    fn look_up<E: Copy, T: Copy>(
        &self,
        page: &Page,
        dictionary: (&[E], impl Fn(E) -> T),
        buffers: &mut DataBuffers,
        values: &mut Vec<T>,
    ) -> Option<()> {
        let bytes = buffers.pages.values(self.source, self.chunk, page)?;
        if dictionary.0.len() > 1 << u8::BITS {
            return gather(
                hybrid::indexes(bytes, self.wanted(page), &mut buffers.indexes)?,
                dictionary,
                values,
            );
        }
        gather(hybrid::indexes(bytes, self.wanted(page), &mut buffers.byte_indexes)?, dictionary, values)
    }
}

fn highest<I: Index>(indexes: &[I]) -> usize {
    let highest: u32 = indexes.iter().fold(I::default(), |highest, &index| highest.max(index)).into();
    highest as usize
}

/// `None` if an index is past the end of the dictionary.
fn gather<I: Index, E: Copy, T: Copy>(
    indexes: &[I],
    (dictionary, convert): (&[E], impl Fn(E) -> T),
    values: &mut Vec<T>,
) -> Option<()> {
    match *dictionary.get(..=highest(indexes))? {
        [only] => values.resize(values.len() + indexes.len(), convert(only)),
        // A choice of two vectorizes, where a lookup does not.
        [first, second] => {
            let (first, second) = (convert(first), convert(second));
            values.extend(indexes.iter().map(|&index| if index.into() == 0 { first } else { second }));
        }
        _ => values.extend(indexes.iter().map(|&index| convert(dictionary[index.into() as usize]))),
    }
    Some(())
}
