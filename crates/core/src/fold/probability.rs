//! Sums that read a score as a probability: log loss, Brier and the expected positives.

use bineval_model::ClassWeights;

use super::block_losses::{fill_losses, probabilities_of_logits};
use super::calibration::Calibration;
use super::losses::squared_error;
use super::moments::Moments;
use super::power_sums::CloseScores;
use super::{Fold, Plan, losses};
use crate::Block;
use crate::lanes::{Lane, sum, sums};
use crate::sum::Sum;
use crate::tuning::BLOCK;

/// The losses of 2^53 blocks of this size still add up without overflow.
const LARGEST_SUMMED_LOSS: f64 = 1e290;
/// Within this span, a weight or its square times the power of a distance neither vanishes nor overflows.
const PLAIN_WEIGHT_SPAN: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct ProbabilitySums {
    /// Some score is no probability, so the sums mean nothing.
    pub(super) out_of_range: bool,
    /// Some score is just outside [0, 1].
    pub(super) is_clipped: bool,
    log_loss: Sum,
    /// What blocks whose loss is too large for `log_loss` add to the mean. Only huge logits make any.
    mean_of_huge_losses: Sum,
    pub(super) squared_error: Sum,
    pub(super) expected_positive: Sum,
    pub(super) bins: Calibration,
    /// The moments of the loss, the squared error and the probability, in each class. They stay empty unless intervals are wanted.
    pub(super) spreads: [[Moments; 2]; 3],
}

impl ProbabilitySums {
    pub(super) fn mean_log_loss(&self, total_weight: f64) -> f64 {
        self.log_loss.value() / total_weight + self.mean_of_huge_losses.value()
    }

    /// Adds the rows of one class from their power sums, if it can. It returns the positive weight that they predict.
    #[inline(always)]
    fn add_close_class(&mut self, plan: &Plan, block: &Block, positive: bool) -> Option<f64> {
        let weight = block.total_of(positive);
        if plan.settings.logits || !PLAIN_WEIGHT_SPAN.contains(&weight) {
            return None;
        }
        let scores = CloseScores::of(block, positive, plan.settings.eps)?;
        let (loss, error) = (scores.log_loss(plan.settings.eps), scores.squared_error());
        let sums = scores.power_sums(block.weights(positive), weight);
        self.log_loss += sums.sum_of(&loss);
        self.squared_error += sums.sum_of(&error);
        let expected = sums.sum_of(&scores.probability());
        if plan.reference.is_some() {
            let weights = plan.variance_weights(block)[usize::from(positive)];
            let sums = if plan.has_sampling_weights() {
                scores.power_sums(weights, sum(|i| weights[i]))
            } else {
                sums
            };
            let of_terms = [&loss, &error, &scores.probability()].map(|term| sums.moments_of(term));
            if let [Some(loss), Some(error), Some(probability)] = of_terms {
                for (spread, moments) in self.spreads.iter_mut().zip([loss, error, probability]) {
                    spread[usize::from(positive)].combine(moments);
                }
            } else {
                self.add_spreads_with_care(plan, block, positive);
            }
        }
        Some(expected)
    }

    /// Like `add_close_class`, but for any block, from the terms at each score.
    #[inline(always)]
    fn add_class(&mut self, plan: &Plan, block: &Block, positive: bool, probabilities: &Lane) -> f64 {
        let weights = block.weights(positive);
        let mut losses = [0.0; BLOCK];
        fill_losses(&mut losses, block, &plan.settings, positive);
        let [loss, error, expected] = sums(
            #[inline(always)]
            |i| {
                [losses[i], squared_error(probabilities[i], positive), probabilities[i]]
                    .map(|term| weights[i] * term)
            },
        );
        match loss {
            ..=LARGEST_SUMMED_LOSS => self.log_loss += loss,
            _ => self.add_huge_losses(plan, weights, &losses),
        }
        self.squared_error += error;
        if plan.reference.is_some() {
            self.add_spreads(
                plan.variance_weights(block)[usize::from(positive)],
                positive,
                &losses,
                probabilities,
            );
        }
        expected
    }

    #[inline(always)]
    fn add_spreads(&mut self, weights: &Lane, positive: bool, losses: &Lane, probabilities: &Lane) {
        let [of_losses, of_errors, of_probabilities] =
            self.spreads.each_mut().map(|spread| &mut spread[usize::from(positive)]);
        of_losses.add(
            weights,
            #[inline(always)]
            |i| losses[i],
        );
        of_probabilities.add(
            weights,
            #[inline(always)]
            |i| probabilities[i],
        );
        of_errors.add(
            weights,
            #[inline(always)]
            |i| squared_error(probabilities[i], positive),
        );
    }

    #[cold]
    fn add_spreads_with_care(&mut self, plan: &Plan, block: &Block, positive: bool) {
        let mut losses = [0.0; BLOCK];
        fill_losses(&mut losses, block, &plan.settings, positive);
        self.add_spreads(
            plan.variance_weights(block)[usize::from(positive)],
            positive,
            &losses,
            &block.scores,
        );
    }

    #[cold]
    fn add_huge_losses(&mut self, plan: &Plan, weights: &Lane, losses: &Lane) {
        self.mean_of_huge_losses += sum(|i| losses::part_of_class(weights[i], losses[i], plan.total.total()));
    }

    pub(crate) fn calibration(&self) -> Option<&Calibration> {
        (!self.out_of_range).then_some(&self.bins)
    }
}

impl Fold for ProbabilitySums {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        if !plan.are_probabilities(block.lowest(), block.highest()) {
            self.out_of_range = true;
            return;
        }
        let is_clipped = !plan.settings.logits && (block.lowest() < 0.0 || block.highest() > 1.0);
        self.is_clipped |= is_clipped;
        let raw_scores = &block.scores;
        let mut corrected = None;
        let block: &Block = match plan.correction {
            Some(correction) => corrected.insert(block.with_scores(correction.apply_to_all(raw_scores))),
            None => block,
        };
        let mut converted = None;
        let probabilities = match (plan.settings.logits, is_clipped) {
            (true, _) => converted.insert(probabilities_of_logits(block, &plan.settings)),
            (_, true) => converted.insert(block.scores.map(|score| score.clamp(0.0, 1.0))),
            _ => &block.scores,
        };
        let mut expected = 0.0;
        for positive in [false, true] {
            if block.total_of(positive) > 0.0 {
                expected += match self.add_close_class(plan, block, positive) {
                    Some(expected) => expected,
                    None => self.add_class(plan, block, positive, probabilities),
                };
            }
        }
        self.expected_positive += expected;
        self.bins.add(plan, above, block, raw_scores, probabilities, expected);
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        self.out_of_range |= lower.out_of_range;
        self.is_clipped |= lower.is_clipped;
        self.log_loss += lower.log_loss.value();
        self.mean_of_huge_losses += lower.mean_of_huge_losses.value();
        self.squared_error += lower.squared_error.value();
        self.expected_positive += lower.expected_positive.value();
        self.bins.combine(&lower.bins);
        let spreads = self.spreads.as_flattened_mut().iter_mut().zip(lower.spreads.as_flattened());
        spreads.for_each(|(ours, &theirs)| ours.combine(theirs));
    }
}
