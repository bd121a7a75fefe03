//! The AUC of many small groups at once, with no need to gather their rows.
//!
//! Only the rarer class is put in order. Each row of the other looks up its group, and its place there.

use std::ops::Range;

use bineval_model::ClassWeights;
use foldhash::{HashMap, HashMapExt};

use super::{GaucSums, LIFT, Owner};
use crate::Sum;
use crate::shuffle::{Form, Record};

/// Few enough that the groups stay in cache.
const MOST_RARER_ROWS: usize = 1 << 11;

/// One distinct score of a group's rarer class.
struct Rung {
    key: u64,
    /// The share of that class that is rightly ordered against a key just below this one.
    outranked: f64,
}

struct Standing {
    slice: usize,
    /// Ascending. One more follows, above every score.
    rungs: Range<usize>,
    rarer_weight: f64,
    other_weight: Sum,
    area: Sum,
}

struct Ladders {
    is_positive_rarer: bool,
    rungs: Vec<Rung>,
    groups: HashMap<u128, Standing>,
}

impl GaucSums {
    /// Adds whole groups to the `sums` of their slices, or says that they are too large to take at once.
    #[inline(always)]
    pub(super) fn try_add_groups<F: Form, X: Owner>(sums: &mut [Self], rows: &[Record<F, X>]) -> bool {
        let positives = rows.iter().map(|row| usize::from(row.tag.is_positive())).sum::<usize>();
        if positives.min(rows.len() - positives) > MOST_RARER_ROWS {
            return false;
        }
        for row in rows.iter().filter(|row| row.extra.is_null()) {
            sums[X::slice(row.tag)].has_null = true;
        }
        let mut ladders = Ladders::new(rows, 2 * positives < rows.len());
        for row in rows {
            if row.tag.is_positive() != ladders.is_positive_rarer && row.has_weight() && !ladders.try_add(row)
            {
                sums[X::slice(row.tag)].left_out += row.form.as_group().weight;
            }
        }
        for standing in ladders.groups.values() {
            let rarer = standing.rarer_weight;
            let other = standing.other_weight.value();
            let class_weights = ClassWeights::of_class(ladders.is_positive_rarer, rarer)
                + ClassWeights::of_class(!ladders.is_positive_rarer, other);
            sums[standing.slice]
                .add(class_weights, (other > 0.0).then(|| standing.area.value() / (other * LIFT)));
        }
        true
    }
}

/// Rows of the rarer class are rightly ordered against the keys above theirs.
#[inline(always)]
fn key_of(form: impl Form, is_positive_rarer: bool) -> u64 {
    if is_positive_rarer { !form.order() } else { form.order() }
}

impl Ladders {
    fn new<F: Form, X: Owner>(rows: &[Record<F, X>], is_positive_rarer: bool) -> Self {
        let is_rarer = |row: &&Record<F, X>| row.tag.is_positive() == is_positive_rarer && row.has_weight();
        let key = |row: &Record<F, X>| key_of(row.form, is_positive_rarer);
        let mut rarer = Vec::from_iter(rows.iter().filter(is_rarer).copied());
        rarer.sort_unstable_by_key(|row| (row.group(), key(row)));
        let mut ladders = Self {
            is_positive_rarer,
            rungs: Vec::with_capacity(2 * rarer.len()),
            groups: HashMap::with_capacity(rarer.len()),
        };
        for group in rarer.chunk_by(|a, b| a.group() == b.group()) {
            let first = ladders.rungs.len();
            let mut weight = Sum::default();
            for equals in group.chunk_by(|a, b| key(a) == key(b)) {
                ladders.rungs.push(Rung { key: key(&equals[0]), outranked: weight.value() });
                equals.iter().for_each(|row| weight += row.form.as_group().weight);
            }
            let rungs = first..ladders.rungs.len();
            let rarer_weight = weight.value();
            ladders.rungs[first..].iter_mut().for_each(|rung| rung.outranked /= rarer_weight);
            ladders.rungs.push(Rung { key: u64::MAX, outranked: 1.0 });

            let slice = X::slice(group[0].tag);
            let zero = Sum::default();
            let standing = Standing { slice, rungs, rarer_weight, other_weight: zero, area: zero };
            ladders.groups.insert(group[0].group(), standing);
        }
        ladders
    }

    /// Counts a row that has weight, unless its group lacks the rarer class.
    #[inline(always)]
    fn try_add<F: Form, X: Owner>(&mut self, row: &Record<F, X>) -> bool {
        let key = key_of(row.form, self.is_positive_rarer);
        let weight = row.form.as_group().weight;
        let Some(standing) = self.groups.get_mut(&row.group()) else { return false };
        let place =
            standing.rungs.start + self.rungs[standing.rungs.clone()].partition_point(|rung| rung.key < key);
        let past_ties = place + usize::from(self.rungs[place].key == key);
        standing.area +=
            weight * LIFT * (0.5 * (self.rungs[place].outranked + self.rungs[past_ties].outranked));
        standing.other_weight += weight;
        true
    }
}
