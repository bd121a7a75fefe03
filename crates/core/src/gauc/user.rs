//! The user or cluster that a row belongs to, as one value for any kind of id.

use bytemuck::{Pod, Zeroable};

use crate::WHOLE;
use crate::shuffle::{Extra, Tag};

/// A value of a column of users or of clusters. Integers are exact, and text is a hash of 95 bits, which a
/// billion values share by chance about once in 10^11 runs.
#[repr(C, packed)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
pub struct User {
    low: u64,
    high: u32,
}

impl User {
    pub const NULL: Self = Self { low: 0, high: 2 };
    /// The integers from 0 to below this fit a [`Tag`].
    pub const NUMBERED: u32 = 1 << 31;
    /// The high part of an integer that fits a [`Tag`].
    const SMALL: u32 = 3;

    /// `None` unless it fits `i64` or `u64`.
    #[inline(always)]
    pub fn of_integer(value: i128) -> Option<Self> {
        i64::try_from(value)
            .map(Self::of_signed)
            .or(u64::try_from(value).map(|bits| Self::of_bits(bits, false)))
            .ok()
    }

    #[inline(always)]
    pub fn of_signed(value: i64) -> Self {
        Self::of_bits(value.cast_unsigned(), value < 0)
    }

    #[inline(always)]
    fn of_bits(bits: u64, is_negative: bool) -> Self {
        match u32::try_from(bits) {
            Ok(small) if small < Self::NUMBERED => Self::of_number(Self::number_of(small)),
            _ => Self {
                low: bits.wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes(),
                high: u32::from(is_negative),
            },
        }
    }

    /// The number of an integer below [`Self::NUMBERED`].
    #[inline(always)]
    pub fn number_of(integer: u32) -> u32 {
        // Mixing spreads users over the parts of a shuffle. Each step can be undone, so no two integers meet.
        let mixed = integer.wrapping_mul(0x7f4a_7c15) % Self::NUMBERED;
        mixed ^ mixed >> 23
    }

    #[inline(always)]
    pub fn of_number(number: u32) -> Self {
        Self { low: number.into(), high: Self::SMALL }
    }

    #[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
    pub fn of_text(text: &[u8]) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128(text);
        Self { low: hash as u64, high: (hash >> 64) as u32 | 1 << 31 }
    }

    /// Its bits, which no other has.
    #[inline(always)]
    pub fn bits(self) -> u128 {
        u128::from(self.low) | u128::from(self.high) << 64
    }

    /// What stands for this user in a [`Tag`], if one has room.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "a small integer has 31 bits")]
    pub fn number(self) -> Option<u32> {
        (self.high == Self::SMALL).then_some(self.low as u32)
    }
}

impl Extra for User {
    #[inline(always)]
    fn group(self, tag: Tag) -> u128 {
        self.bits() | u128::from(tag.number()) << 96
    }
}

/// What a row carries for GAUC.
pub trait Owner: Extra {
    fn slice(tag: Tag) -> usize;

    fn is_null(self) -> bool;

    /// The independent unit that the row is in.
    fn unit(self, tag: Tag) -> User;
}

/// For a run whose clusters are another column than its users.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct UserInCluster {
    pub user: User,
    pub cluster: User,
}

impl Extra for UserInCluster {
    #[inline(always)]
    fn group(self, tag: Tag) -> u128 {
        self.user.group(tag)
    }
}

impl Owner for UserInCluster {
    #[inline(always)]
    fn slice(tag: Tag) -> usize {
        User::slice(tag)
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        self.user.is_null()
    }

    #[inline(always)]
    fn unit(self, _: Tag) -> User {
        self.cluster
    }
}

impl Owner for User {
    #[inline(always)]
    fn slice(tag: Tag) -> usize {
        tag.number() as usize
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline(always)]
    fn unit(self, _: Tag) -> User {
        self
    }
}

/// A row of the whole population, whose tag has the user's number. It takes 8 bytes where a [`User`] makes it 20.
impl Owner for () {
    #[inline(always)]
    fn slice(_: Tag) -> usize {
        WHOLE as usize
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        false
    }

    #[inline(always)]
    fn unit(self, tag: Tag) -> User {
        User::of_number(tag.number())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn integers_stay_apart_and_only_small_ones_have_a_number() {
        let edges = [0, 1 << 23, 1 << 30, 1 << 31, 1 << 32, -(1 << 31), 1 << 63];
        let values = Vec::from_iter(edges.into_iter().flat_map(|edge: i128| edge - 2000..edge + 2000));
        let mut groups = HashSet::new();
        for &value in &values {
            let user = User::of_integer(value).unwrap();
            assert_eq!(user.number().is_some(), (0..1 << 31).contains(&value));
            assert!(user.number().is_none_or(|number| Tag::new(number, true).number() == number));
            groups.insert(user.group(Tag::new(WHOLE, false)));
        }
        assert_eq!(groups.len(), values.len());
    }
}
