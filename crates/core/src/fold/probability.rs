//! Sums that read a score as a probability: log loss, Brier and the expected positives.
//!
//! The scores of a block are close together, so one logarithm at its top and a short series for the
//! offsets give every loss to full precision, in arithmetic that vectorizes.

use bineval_model::{ClassWeights, Settings};

use super::calibration::Calibration;
use super::moments::Moments;
use super::{Fold, Plan, losses};
use crate::Block;
use crate::block::{Lane, lane, sum};
use crate::sum::Sum;
use crate::tuning::BLOCK;

/// Up to here, the series below are off by less than 1e-15 of their value.
const SERIES_REACH: f64 = 1.0 / 64.0;
const SHORT_SERIES_REACH: f64 = 1.0 / 4096.0;
/// The losses of 2^53 blocks of this size still add up without overflow.
const LARGEST_SUMMED_LOSS: f64 = 1e290;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct ProbabilitySums {
    /// Some score is no probability, so the sums mean nothing.
    pub(super) out_of_range: bool,
    log_loss: Sum,
    /// What blocks whose loss is too large for `log_loss` add to the mean. Only huge logits make any.
    mean_of_huge_losses: Sum,
    pub(super) squared_error: Sum,
    pub(super) expected_positive: Sum,
    pub(super) bins: Calibration,
    /// These two stay empty unless intervals are wanted.
    pub(super) loss_spread: Moments,
    pub(super) error_spread: Moments,
}

/// The log loss of a negative row at each score, and of a positive one. It is finite where no row has it.
type Losses = [Lane; 2];

impl ProbabilitySums {
    pub(super) fn mean_log_loss(&self, total_weight: f64) -> f64 {
        self.log_loss.value() / total_weight + self.mean_of_huge_losses.value()
    }

    #[cold]
    fn add_huge_losses(&mut self, plan: &Plan, block: &Block, [if_negative, if_positive]: &Losses) {
        self.mean_of_huge_losses +=
            sum(|i| losses::part_of_mean(block.at(i), (if_positive[i], if_negative[i]), plan.total.total()));
    }

    pub(crate) fn calibration(&self) -> Option<&Calibration> {
        (!self.out_of_range).then_some(&self.bins)
    }
}

impl Fold for ProbabilitySums {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        let (from_logits, losses);
        let probabilities = if plan.settings.logits {
            (from_logits, losses) = logit_terms(block, &plan.settings);
            &from_logits
        } else if block.lowest() >= 0.0 && block.highest() <= 1.0 {
            losses = clipped_losses(block, &plan.settings);
            &block.scores
        } else {
            self.out_of_range = true;
            return;
        };
        let loss = sum(|i| block.negative[i] * losses[0][i] + block.positive[i] * losses[1][i]);
        if loss <= LARGEST_SUMMED_LOSS {
            self.log_loss += loss;
        } else {
            self.add_huge_losses(plan, block, &losses);
        }
        self.squared_error += sum(|i| {
            let p = probabilities[i];
            let q = 1.0 - probabilities[i];
            block.positive[i] * q * q + block.negative[i] * p * p
        });
        let expected = sum(|i| block.at(i).total() * probabilities[i]);
        self.expected_positive += expected;
        self.bins.add(plan.total, above, block, probabilities, expected);
        if plan.critical_value.is_some() {
            let [negative, positive] = plan.variance_weights(block);
            self.loss_spread.add(negative, &losses[0]);
            self.loss_spread.add(positive, &losses[1]);
            self.error_spread.add(negative, &lane(|i| probabilities[i].powi(2)));
            self.error_spread.add(positive, &lane(|i| (1.0 - probabilities[i]).powi(2)));
        }
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        self.out_of_range |= lower.out_of_range;
        self.log_loss += lower.log_loss.value();
        self.mean_of_huge_losses += lower.mean_of_huge_losses.value();
        self.squared_error += lower.squared_error.value();
        self.expected_positive += lower.expected_positive.value();
        self.bins.combine(&lower.bins);
        self.loss_spread.combine(lower.loss_spread);
        self.error_spread.combine(lower.error_spread);
    }
}

#[inline(always)]
fn clipped_losses(block: &Block, settings: &Settings) -> Losses {
    let top = block.highest();
    let bottom = block.lowest();
    let margin = bottom.min(1.0 - top);
    if margin < settings.eps || top - bottom > SERIES_REACH * margin {
        return losses_by_definition(block, settings);
    }
    let (if_positive, if_negative) = losses::at(settings, top);
    let per_p = top.recip();
    let per_q = (1.0 - top).recip();
    [
        losses_below(if_negative, |i| (top - block.scores[i]) * per_q),
        losses_below(if_positive, |i| (block.scores[i] - top) * per_p),
    ]
}

/// `growth` is by what share the probability of the class differs from that at the top of the block.
#[inline(always)]
fn losses_below(at_top: f64, growth: impl Fn(usize) -> f64) -> Lane {
    if growth(BLOCK - 1).abs() <= SHORT_SERIES_REACH {
        lane(|i| at_top - tiny_ln_1p(growth(i)))
    } else {
        lane(|i| at_top - small_ln_1p(growth(i)))
    }
}

/// The probabilities and the losses of a block of logits.
#[inline(always)]
fn logit_terms(block: &Block, settings: &Settings) -> (Lane, Losses) {
    let top = block.highest();
    let sigmoid = |logit| losses::probability(settings, logit);
    if top.is_infinite() || top - block.lowest() > SERIES_REACH {
        let probabilities = lane(|i| if i < block.len { sigmoid(block.scores[i]) } else { 0.0 });
        return (probabilities, losses_by_definition(block, settings));
    }
    let (if_positive, if_negative) = losses::at(settings, top);
    let p = sigmoid(top);
    let q = sigmoid(-top);
    // With d = top - logit, 1 / sigmoid(logit) is (1 + q (e^d - 1)) / p.
    let growth = lane(|i| q * small_exp_m1(top - block.scores[i]));
    let losses = [
        lane(|i| if_negative + small_ln_1p(p * small_exp_m1(block.scores[i] - top))),
        lane(|i| if_positive + small_ln_1p(growth[i])),
    ];
    (lane(|i| p / (1.0 + growth[i])), losses)
}

fn losses_by_definition(block: &Block, settings: &Settings) -> Losses {
    [(&block.negative, false), (&block.positive, true)].map(|(weights, positive)| {
        lane(|i| if weights[i] > 0.0 { losses::of_class(settings, block.scores[i], positive) } else { 0.0 })
    })
}

#[inline(always)]
fn tiny_ln_1p(x: f64) -> f64 {
    series(x, [1.0, -1.0 / 2.0, 1.0 / 3.0, -1.0 / 4.0])
}

#[inline(always)]
fn small_ln_1p(x: f64) -> f64 {
    series(x, [1.0, -1.0 / 2.0, 1.0 / 3.0, -1.0 / 4.0, 1.0 / 5.0, -1.0 / 6.0, 1.0 / 7.0, -1.0 / 8.0])
}

#[inline(always)]
fn small_exp_m1(x: f64) -> f64 {
    series(x, [1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0])
}

/// The coefficients are those of x, x^2 and so on.
#[inline(always)]
fn series<const TERMS: usize>(x: f64, coefficients: [f64; TERMS]) -> f64 {
    let mut value = coefficients[TERMS - 1] * x;
    for power in (0..TERMS - 1).rev() {
        value = (value + coefficients[power]) * x;
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_match_the_standard_library_within_their_reach() {
        for step in (-100..=100).filter(|&step| step != 0) {
            let x = SERIES_REACH * f64::from(step) / 100.0;
            assert!((small_ln_1p(x) / x.ln_1p() - 1.0).abs() < 1e-15, "ln(1 + {x})");
            assert!((small_exp_m1(x) / x.exp_m1() - 1.0).abs() < 1e-15, "exp({x}) - 1");
            let x = SHORT_SERIES_REACH * f64::from(step) / 100.0;
            assert!((tiny_ln_1p(x) / x.ln_1p() - 1.0).abs() < 1e-15, "ln(1 + {x})");
        }
    }
}
