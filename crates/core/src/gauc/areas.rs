//! The AUC of many groups at once: one sort brings the rows of each together, and one scan of those gives its area.

use bineval_model::ClassWeights;

use super::{GaucSums, Owner};
use crate::radix_sort::sort_by_key;
use crate::shuffle::{Form, Record};
use crate::sum::{ClassWeightSum, Sum};
use crate::tuning::PAIRED_ROWS;

/// Groups that share this are rare, and are then told apart by comparing them.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
fn hash<F: Form, X: Owner>(row: &Record<F, X>) -> u64 {
    (row.group() as u64 ^ (row.group() >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

impl GaucSums {
    /// Adds whole groups to the `sums` of their slices. `spare` is as long as `rows`, and both are overwritten.
    #[inline(always)]
    pub(super) fn add_groups<F: Form, X: Owner>(
        sums: &mut [Self],
        rows: &mut [Record<F, X>],
        spare: &mut [Record<F, X>],
        negative_factor: f64,
        mut keep: impl FnMut(&[Record<F, X>], f64, f64),
    ) {
        sort_by_key(rows, spare, hash);
        let mut rest = rows;
        while let Some(&first) = rest.first() {
            let len = rest.iter().take_while(|row| row.group() == first.group()).count();
            let others = rest[len..].iter().take_while(|row| hash(row) == hash(&first)).count();
            let alike;
            (alike, rest) = rest.split_at_mut(len + others);
            if others == 0 {
                Self::add_group(sums, alike, spare, negative_factor, &mut keep);
            } else {
                alike.sort_unstable_by_key(Record::group);
                alike
                    .chunk_by_mut(|a, b| a.group() == b.group())
                    .for_each(|group| Self::add_group(sums, group, spare, negative_factor, &mut keep));
            }
        }
    }

    #[inline(always)]
    fn add_group<F: Form, X: Owner>(
        sums: &mut [Self],
        rows: &mut [Record<F, X>],
        spare: &mut [Record<F, X>],
        negative_factor: f64,
        keep: &mut impl FnMut(&[Record<F, X>], f64, f64),
    ) {
        let sums = &mut sums[X::slice(rows[0].tag)];
        let is_nobodys = rows[0].extra.is_null();
        sums.has_null |= is_nobodys;
        let total = class_weights(rows);
        let auc = (total.has_both_classes() && !is_nobodys).then(|| match F::IS_UNIT {
            true => counted_half_pairs(rows, spare) as f64 / (2.0 * total.positive * total.negative),
            false => weighted_area(rows, spare, total),
        });
        // A factor of one class leaves the area as it is, and changes only what the group counts for.
        let total = ClassWeights { negative: total.negative * negative_factor, ..total };
        sums.add(total, auc);
        if let Some(auc) = auc {
            keep(rows, total.total(), auc);
        }
    }
}

#[inline(always)]
fn class_weights<F: Form, X: Owner>(rows: &[Record<F, X>]) -> ClassWeights {
    if F::IS_UNIT {
        let positives = rows.iter().filter(|row| row.tag.is_positive()).count();
        return ClassWeights { positive: positives as f64, negative: (rows.len() - positives) as f64 };
    }
    let mut sum = ClassWeightSum::default();
    rows.iter()
        .for_each(|row| sum += ClassWeights::of_class(row.tag.is_positive(), row.form.as_group().weight));
    sum.value()
}

/// Each rightly ordered pair twice, and each tie once.
#[inline(always)]
fn counted_half_pairs<F: Form, X: Owner>(rows: &mut [Record<F, X>], spare: &mut [Record<F, X>]) -> u64 {
    if rows.len() <= PAIRED_ROWS {
        return compare_every_pair(rows);
    }
    sort_by_key(rows, spare, |row| row.form.order());
    let (mut half_pairs, mut negatives_below) = (0, 0);
    for equals in rows.chunk_by(|a, b| a.form.order() == b.form.order()) {
        let positives = equals.iter().filter(|row| row.tag.is_positive()).count() as u64;
        let negatives = equals.len() as u64 - positives;
        half_pairs += positives * (2 * negatives_below + negatives);
        negatives_below += negatives;
    }
    half_pairs
}

#[inline(always)]
fn compare_every_pair<F: Form, X: Owner>(rows: &[Record<F, X>]) -> u64 {
    // Places with no negative row hold a key that is above every score.
    let (mut positives, mut negatives) = ([0; PAIRED_ROWS], [u64::MAX; PAIRED_ROWS]);
    let mut positive_count = 0;
    for (row, negative) in rows.iter().zip(&mut negatives) {
        positives[positive_count % PAIRED_ROWS] = row.form.order();
        positive_count += usize::from(row.tag.is_positive());
        *negative = std::hint::select_unpredictable(row.tag.is_positive(), u64::MAX, row.form.order());
    }
    let mut half_pairs = 0;
    for &positive in &positives[..positive_count] {
        for &negative in &negatives {
            half_pairs += u64::from(negative < positive) + u64::from(negative <= positive);
        }
    }
    half_pairs
}

fn weighted_area<F: Form, X: Owner>(
    rows: &mut [Record<F, X>],
    spare: &mut [Record<F, X>],
    total: ClassWeights,
) -> f64 {
    sort_by_key(rows, spare, |row| row.form.order());
    let (mut area, mut below) = (Sum::default(), Sum::default());
    for equals in rows.chunk_by(|a, b| a.form.order() == b.form.order()) {
        // As shares, since a product of two weights could overflow or vanish.
        let shares = class_weights(equals).zip_with(total, |weight, total| weight / total);
        area += shares.positive * (below.value() + 0.5 * shares.negative);
        below += shares.negative;
    }
    area.value()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::User;
    use crate::shuffle::Tag;

    #[test]
    fn groups_that_share_a_hash_stay_apart() {
        let row = |user, positive, form: u32| Record { tag: Tag::new(0, positive), form, extra: user };
        let mut seen = HashMap::new();
        let mut users = (0..u32::MAX).map(|id| User::of_text(&id.to_le_bytes()));
        let (first, second) =
            users.find_map(|user| Some((seen.insert(hash(&row(user, true, 0)), user)?, user))).unwrap();
        // Each user's rows are in the right order, and those of the two together are not.
        let mut rows =
            [row(first, false, 1), row(second, false, 3), row(first, true, 2), row(second, true, 4)];
        let (mut sums, mut spare) = ([GaucSums::default()], rows);
        GaucSums::add_groups(&mut sums, &mut rows, &mut spare, 1.0, |_, _, _| ());
        assert_eq!([sums[0].kept.value(), sums[0].weighted_auc.value() / super::super::LIFT], [4.0, 4.0]);
    }
}
