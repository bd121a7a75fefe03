//! A row as a shuffle keeps it: 8 bytes for an unweighted float32 row of a slice.

use bytemuck::{Pod, Zeroable};

use crate::key;
use crate::tally::{Group, Weighted};

/// Below this many rows, comparing beats counting digits.
const RADIX_SORT_ROWS: usize = 512;

#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Record<F, X = ()> {
    pub tag: Tag,
    pub form: F,
    pub extra: X,
}

/// A class, and a number below 2^31 that says which slice or range the row is in.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Tag(u32);

impl Tag {
    #[inline(always)]
    pub fn new(number: u32, positive: bool) -> Self {
        Self(number << 1 | u32::from(positive))
    }

    #[inline(always)]
    pub fn number(self) -> u32 {
        self.0 >> 1
    }

    #[inline(always)]
    pub fn is_positive(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A score with its weight. Rows of weight zero have the key 0, which no score has.
pub trait Form: Pod + Send + Sync {
    /// Whether it is always one row of weight 1.
    const IS_UNIT: bool;

    /// One row. The score must be of this form's width, and a unit form ignores the weight.
    fn new(score: f64, weight: f64) -> Self;

    /// It has the order of scores, but is a float32 key where the form is.
    fn order(self) -> u64;

    fn as_group(self) -> Group;

    /// The same single row at another score.
    #[inline(always)]
    fn with_score(self, score: f64) -> Self {
        Self::new(score, self.as_group().weight)
    }

    #[inline(always)]
    fn score(self) -> f64 {
        key::wide_score(self.order())
    }
}

impl Form for u32 {
    const IS_UNIT: bool = true;

    #[inline(always)]
    fn new(score: f64, _: f64) -> Self {
        key::narrow(key::round_to_narrow(score))
    }

    #[inline(always)]
    fn order(self) -> u64 {
        self.into()
    }

    #[inline(always)]
    fn as_group(self) -> Group {
        Group::unweighted(key::wide(self.score()), 1)
    }

    #[inline(always)]
    fn score(self) -> f64 {
        key::narrow_score(self).into()
    }
}

impl Form for u64 {
    const IS_UNIT: bool = true;

    #[inline(always)]
    fn new(score: f64, _: f64) -> Self {
        key::wide(score)
    }

    #[inline(always)]
    fn order(self) -> u64 {
        self
    }

    #[inline(always)]
    fn as_group(self) -> Group {
        Group::unweighted(self, 1)
    }
}

impl Form for Weighted {
    const IS_UNIT: bool = false;

    #[inline(always)]
    fn new(score: f64, weight: f64) -> Self {
        Self { key: if weight > 0.0 { key::wide(score) } else { 0 }, weight }
    }

    #[inline(always)]
    fn order(self) -> u64 {
        self.key
    }

    #[inline(always)]
    fn as_group(self) -> Group {
        Group { key: self.key, rows: 1, weight: self.weight, squares: self.weight * self.weight }
    }
}

impl Form for Group {
    const IS_UNIT: bool = false;

    fn new(score: f64, weight: f64) -> Self {
        Weighted::new(score, weight).as_group()
    }

    fn order(self) -> u64 {
        self.key
    }

    fn as_group(self) -> Group {
        self
    }
}

/// What else a row carries.
pub trait Extra: Pod + Send + Sync {
    /// Rows are in one group if they agree on this. Its lowest bytes should differ the most.
    #[inline(always)]
    fn group(self, tag: Tag) -> u128 {
        tag.number().into()
    }
}

impl Extra for () {}

/// Another model's score, or a placement.
impl Extra for f64 {}

/// A value of the `--gauc` column. Integers are exact, and text is a hash of 95 bits, which a
/// billion values share by chance about once in 10^11 runs.
#[repr(C, packed)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct User {
    low: u64,
    high: u32,
}

impl User {
    pub const NULL: Self = Self { low: 0, high: 2 };

    /// `None` unless it fits `i64` or `u64`.
    #[inline(always)]
    pub fn of_integer(value: i128) -> Option<Self> {
        let bits = u64::try_from(value).or(i64::try_from(value).map(i64::cast_unsigned)).ok()?;
        // Both steps can be undone, so no two integers meet.
        Some(Self { low: bits.wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes(), high: u32::from(value < 0) })
    }

    #[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
    pub fn of_text(text: &[u8]) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128(text);
        Self { low: hash as u64, high: (hash >> 64) as u32 | 1 << 31 }
    }
}

impl Extra for User {
    #[inline(always)]
    fn group(self, tag: Tag) -> u128 {
        u128::from(self.low) | u128::from(self.high) << 64 | u128::from(tag.number()) << 96
    }
}

impl<F: Form, X: Extra> Record<F, X> {
    #[inline(always)]
    pub fn group(&self) -> u128 {
        self.extra.group(self.tag)
    }

    #[inline(always)]
    pub fn has_weight(&self) -> bool {
        F::IS_UNIT || self.form.order() != 0
    }

    /// Orders rows by ascending score, and returns those that have weight.
    pub(crate) fn sort(rows: &mut [Self]) -> &[Self] {
        #[expect(clippy::cast_possible_truncation, reason = "the form is a 32-bit key")]
        if size_of::<F>() == size_of::<u32>() && rows.len() >= RADIX_SORT_ROWS {
            radsort::sort_by_key(rows, |row| row.form.order() as u32);
        } else {
            rows.sort_unstable_by_key(|row| row.form.order());
        }
        &rows[rows.partition_point(|row| !row.has_weight())..]
    }
}
