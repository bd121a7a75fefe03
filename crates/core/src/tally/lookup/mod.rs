//! The rightly ordered pairs within one range, which is all that ROC AUC needs of it.
//!
//! Only the rarer class is put in order. Each row of the other looks up its place in that.

mod ladder;
mod table;

use bineval_model::ClassWeights;

use self::ladder::Ladder;
pub(super) use self::table::PlaceTable;
use super::group::{KeyRange, Keyed};
use super::runs::Visitor;
use super::side::Side;
use crate::Error;
use crate::lanes::sums_of;
use crate::sum::Sum;

/// Rows are looked up and added plainly this many at a time, which loses at most 6 bits.
const TERMS: usize = 64;

/// Each rightly ordered pair twice, and each tie once.
pub(crate) enum HalfPairs {
    Counted(u128),
    /// Over the total weights of both classes.
    Weighed(f64),
}

/// What is known of a range before its rows are read.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub(crate) own: ClassWeights,
    /// What a unit of each class's weight counts for, if rows have weights.
    pub(crate) rates: Option<ClassWeights>,
    pub(crate) has_wide_scores: bool,
}

/// For float64 rows, since float32 ones need no sort to be folded. `sides` are the negative and the positive.
#[inline(always)]
pub(super) fn half_pairs(
    sides: [&Side; 2],
    keys: &KeyRange,
    Known { own, rates, has_wide_scores }: Known,
) -> Result<Option<HalfPairs>, Error> {
    // Under 2^53, float64 counts the pairs exactly.
    let is_inexact = rates.is_none() && own.positive * own.negative >= (1u64 << 52) as f64;
    if is_inexact || !has_wide_scores || sides.iter().any(|side| side.narrow_lists().next().is_some()) {
        return Ok(None);
    }
    let positive = sides[1].entries() < sides[0].entries();
    let rarer = usize::from(positive);
    let other = usize::from(!positive);
    let scales = rates.map_or([1.0; 2], |rates| [rates.negative, rates.positive]);
    let ratio = sides[other].entries() / sides[rarer].entries().max(1);
    let ladder = Ladder::new(&sides[rarer].groups(keys)?, positive, scales[rarer], ratio);
    let mut lookup = Lookup { rarer: &ladder, rate: scales[other], sum: Sum::default() };
    sides[other].visit(keys, &mut lookup)?;
    let sum = lookup.sum.value();
    #[expect(clippy::cast_possible_truncation, reason = "the sum is whole")]
    Ok(Some(rates.map_or(HalfPairs::Counted(sum as u128), |_| HalfPairs::Weighed(sum))))
}

struct Lookup<'a> {
    rarer: &'a Ladder,
    /// What a unit of the other class's weight counts for.
    rate: f64,
    sum: Sum,
}

impl Visitor for Lookup<'_> {
    #[inline(always)]
    fn visit<E: Keyed>(&mut self, entries: &[E]) {
        for entries in entries.chunks(TERMS) {
            let (twice, mut terms) = (self.rarer.twice_for_each(entries), [0.0; TERMS]);
            for ((term, twice), entry) in terms.iter_mut().zip(&twice).zip(entries) {
                *term = twice * entry.as_group().weight;
            }
            self.sum += sums_of(&terms, |&term| [term])[0] * self.rate;
        }
    }
}
