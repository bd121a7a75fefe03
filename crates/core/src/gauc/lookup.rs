//! The AUC of many small groups at once, with no need to gather their rows.
//!
//! Only the rarer class is put in order. Each row of the other looks up its group, and its place there.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::{GaucSums, Owner};
use crate::shuffle::{Form, Record};
use crate::{Masses, Sum};

/// Few enough that the groups stay in cache.
const MOST_RARER_ROWS: usize = 1 << 15;
/// Weights are added plainly this many at a time, which loses at most 6 bits.
const PLAIN_TERMS: usize = 64;
const FILTER_BITS_PER_GROUP: usize = 32;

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
    /// A bit is set for each group, so that most rows of other groups are passed over without a branch.
    filter: Vec<u64>,
}

impl GaucSums {
    /// Adds whole groups to the `sums` of their slices, or says that they are too large to take at once.
    #[inline(always)]
    pub fn try_add_groups<F: Form, X: Owner>(sums: &mut [Self], rows: &[Record<F, X>]) -> bool {
        let positives = rows.iter().map(|row| usize::from(row.tag.is_positive())).sum::<usize>();
        if positives.min(rows.len() - positives) > MOST_RARER_ROWS {
            return false;
        }
        for row in rows.iter().filter(|row| row.extra.is_null()) {
            sums[X::slice(row.tag)].has_null = true;
        }
        let mut ladders = Ladders::new(rows, 2 * positives < rows.len());
        let mut candidates = [0; PLAIN_TERMS];
        let runs = rows
            .chunks(PLAIN_TERMS)
            .flat_map(|rows| rows.chunk_by(|a, b| X::slice(a.tag) == X::slice(b.tag)));
        for run in runs {
            let (mut count, mut left_out) = (0, 0.0);
            for (index, row) in run.iter().enumerate() {
                let is_other = (row.tag.is_positive() != ladders.is_positive_rarer) & row.has_weight();
                let may_be_known = ladders.may_have(row.group());
                candidates[count % PLAIN_TERMS] = index;
                count += usize::from(is_other & may_be_known);
                left_out += row.form.as_group().weight * f64::from(u8::from(is_other & !may_be_known));
            }
            for &index in &candidates[..count] {
                left_out += ladders.look_up(&run[index]);
            }
            sums[X::slice(run[0].tag)].left_out += left_out;
        }
        for standing in ladders.groups.values() {
            let (rarer, other) = (standing.rarer_weight, standing.other_weight.value());
            let masses = Masses::of_class(ladders.is_positive_rarer, rarer)
                + Masses::of_class(!ladders.is_positive_rarer, other);
            sums[standing.slice].add(masses, (other > 0.0).then(|| standing.area.value() / other));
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
            filter: vec![0; (rarer.len() * FILTER_BITS_PER_GROUP / 64).next_power_of_two()],
        };
        for group in rarer.chunk_by(|a, b| a.group() == b.group()) {
            let (first, mut weight) = (ladders.rungs.len(), Sum::default());
            for equals in group.chunk_by(|a, b| key(a) == key(b)) {
                ladders.rungs.push(Rung { key: key(&equals[0]), outranked: weight.value() });
                equals.iter().for_each(|row| weight += row.form.as_group().weight);
            }
            let (rungs, rarer_weight) = (first..ladders.rungs.len(), weight.value());
            ladders.rungs[first..].iter_mut().for_each(|rung| rung.outranked /= rarer_weight);
            ladders.rungs.push(Rung { key: u64::MAX, outranked: 1.0 });
            let (word, bit) = ladders.place_in_filter(group[0].group());
            ladders.filter[word] |= bit;
            let (slice, zero) = (X::slice(group[0].tag), Sum::default());
            let standing = Standing { slice, rungs, rarer_weight, other_weight: zero, area: zero };
            ladders.groups.insert(group[0].group(), standing);
        }
        ladders
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
    fn place_in_filter(&self, group: u128) -> (usize, u64) {
        let hash = (group as u64 ^ (group >> 96) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 40) as usize & (self.filter.len() - 1), 1 << (hash >> 58))
    }

    #[inline(always)]
    fn may_have(&self, group: u128) -> bool {
        let (word, bit) = self.place_in_filter(group);
        self.filter[word] & bit != 0
    }

    /// Counts a row that has weight. It returns that weight if the row's group lacks the rarer class.
    #[inline(always)]
    fn look_up<F: Form, X: Owner>(&mut self, row: &Record<F, X>) -> f64 {
        let (key, weight) = (key_of(row.form, self.is_positive_rarer), row.form.as_group().weight);
        let Some(standing) = self.groups.get_mut(&row.group()) else { return weight };
        let place =
            standing.rungs.start + self.rungs[standing.rungs.clone()].partition_point(|rung| rung.key < key);
        let past_ties = place + usize::from(self.rungs[place].key == key);
        standing.area += weight * (0.5 * (self.rungs[place].outranked + self.rungs[past_ties].outranked));
        standing.other_weight += weight;
        0.0
    }
}
