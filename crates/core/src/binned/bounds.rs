//! Bounds that hold whatever the scores within each bin were.

use std::ops::RangeInclusive;

use bineval_model::{ClassWeights, Metric};

use crate::fold::{Plan, losses};
use crate::sum::{ClassWeightSum, Sum};

/// Bounds are widened by this share, which is a hundred times their own rounding error.
const SLACK: f64 = 1e-13;
/// Up to this many positives, their precisions are summed one by one.
const FEW_ROWS: u32 = 32;

pub(super) const BOUNDED: [Metric; 3] = [Metric::RocAuc, Metric::AveragePrecision, Metric::LogLoss];

/// The least and the most that each of [`BOUNDED`] can be, for bins in descending order.
pub(super) fn bounds(
    plan: &Plan,
    bins: impl Iterator<Item = (RangeInclusive<f64>, ClassWeights)>,
) -> [[f64; 2]; 3] {
    let total = plan.total;
    let mut sums = [[Sum::default(); 2]; 3];
    let mut above = ClassWeightSum::default();
    for (span, class_weights) in bins {
        let is_one_score = span.start() == span.end();
        let terms = [
            roc_area(total, above.value(), class_weights, is_one_score),
            precision(above.value(), class_weights, is_one_score, plan.row_counts.weighted)
                .map(|sum| sum / total.positive),
            loss(plan, &span, class_weights),
        ];
        sums.as_flattened_mut().iter_mut().zip(terms.as_flattened()).for_each(|(sum, &term)| *sum += term);
        above += class_weights;
    }
    let ceilings = [1.0, 1.0, f64::INFINITY];
    std::array::from_fn(|metric| {
        let [low, high] = sums[metric].map(Sum::value);
        [(low * (1.0 - SLACK) - SLACK).max(0.0), (high * (1.0 + SLACK) + SLACK).min(ceilings[metric])]
    })
}

fn roc_area(total: ClassWeights, above: ClassWeights, bin: ClassWeights, is_one_score: bool) -> [f64; 2] {
    let ordered_shares = if is_one_score { [0.5, 0.5] } else { [0.0, 1.0] };
    ordered_shares.map(|share| {
        bin.negative / total.negative * ((above.positive + share * bin.positive) / total.positive)
    })
}

/// At best the positives tie ahead of the negatives. At worst they follow them, one by one.
fn precision(above: ClassWeights, bin: ClassWeights, is_one_score: bool, weighted: bool) -> [f64; 2] {
    let at =
        |positive: f64, negative: f64| (above.positive + positive) / (above.total() + positive + negative);
    if bin.positive == 0.0 {
        return [0.0; 2];
    }
    if is_one_score {
        return [bin.positive * at(bin.positive, bin.negative); 2];
    }
    let negatives = above.negative + bin.negative;
    let worst = if negatives == 0.0 {
        bin.positive
    } else if !weighted && bin.positive <= FEW_ROWS.into() {
        (1..=FEW_ROWS)
            .map(f64::from)
            .take_while(|&row| row <= bin.positive)
            .map(|row| at(row, bin.negative))
            .sum()
    } else {
        // Precision rises along the positives, so its integral is below any sum of steps. It is also
        // concave, so for steps of one row the integral may start half a row in.
        let flagged = above.positive + negatives + if weighted { 0.0 } else { 0.5 };
        bin.positive - negatives * (bin.positive / flagged).ln_1p()
    };
    [worst.max(0.0), bin.positive * at(bin.positive, 0.0)]
}

fn loss(plan: &Plan, span: &RangeInclusive<f64>, bin: ClassWeights) -> [f64; 2] {
    // Most bins of a rare class are empty, and a logarithm takes longer than all the rest.
    let part = |weight: f64, score: f64, positive| match weight > 0.0 {
        true => losses::part_of_class(
            weight,
            losses::of_class(&plan.settings, score, positive),
            plan.total.total(),
        ),
        false => 0.0,
    };
    let [lowest, highest] = [*span.start(), *span.end()]
        .map(|score| plan.correction.map_or(score, |correction| correction.apply(score)));
    [(highest, lowest), (lowest, highest)].map(|(of_positives, of_negatives)| {
        part(bin.positive, of_positives, true) + part(bin.negative, of_negatives, false)
    })
}
