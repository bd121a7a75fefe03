//! A row as a shuffle keeps it: 8 bytes for an unweighted float32 row of a slice.

use bytemuck::{Pod, Zeroable};

use crate::{Group, NarrowWeighted, Weighted, key};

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
    /// Whether it is a float32 key.
    const IS_NARROW: bool = false;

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
    const IS_NARROW: bool = true;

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

/// Only for rows that have weight.
impl Form for NarrowWeighted {
    const IS_UNIT: bool = false;

    #[inline(always)]
    fn new(score: f64, weight: f64) -> Self {
        // Adding zero turns -0.0 into 0.0.
        Self { score: key::round_to_narrow(score) + 0.0, weight: key::round_to_narrow(weight) }
    }

    #[inline(always)]
    fn order(self) -> u64 {
        key::wide(self.score.into())
    }

    #[inline(always)]
    fn as_group(self) -> Group {
        Group::repeated(self.order(), 1, self.weight.into())
    }

    #[inline(always)]
    fn score(self) -> f64 {
        self.score.into()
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

/// Another model's score.
impl Extra for f64 {}

impl<F: Form, X: Extra> Record<F, X> {
    #[inline(always)]
    pub fn group(&self) -> u128 {
        self.extra.group(self.tag)
    }

    #[inline(always)]
    pub fn has_weight(&self) -> bool {
        F::IS_UNIT || self.form.order() != 0
    }
}

/// A class and a score, however they are stored.
pub(crate) trait Row: Copy + Send + Sync {
    type Form: Form;

    fn unpacked(self) -> Record<Self::Form>;

    #[inline(always)]
    fn form(self) -> Self::Form {
        self.unpacked().form
    }

    #[inline(always)]
    fn is_positive(self) -> bool {
        self.unpacked().tag.is_positive()
    }

    /// Only for a form that [is narrow](Form::IS_NARROW).
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the form is a 32-bit key")]
    fn narrow_key(self) -> u32 {
        self.form().order() as u32
    }
}

impl<F: Form, X: Extra> Row for Record<F, X> {
    type Form = F;

    #[inline(always)]
    fn unpacked(self) -> Record<F> {
        Record { tag: self.tag, form: self.form, extra: () }
    }
}
