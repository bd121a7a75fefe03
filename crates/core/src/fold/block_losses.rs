//! The log loss and the probability at each score of a block. They are finite where no row has them.
//!
//! Where logits are close together, a few calls at the top and short series for the offsets give all to full precision.

use bineval_model::Settings;

use super::logarithm::{SERIES_REACH, small_exp_m1, small_ln_1p};
use super::losses;
use crate::Block;
use crate::lanes::{Lane, fill, lane};

/// For the rows of one class. The scores are logits or probabilities.
#[inline(always)]
pub(super) fn fill_losses(terms: &mut Lane, block: &Block, settings: &Settings, positive: bool) {
    if settings.logits {
        return of_logits(terms, block, settings, positive);
    }
    let eps = settings.eps;
    fill(
        terms,
        #[inline(always)]
        |i| losses::of_probability(eps, block.scores[i], positive),
    );
}

#[inline(always)]
pub(super) fn probabilities_of_logits(block: &Block, settings: &Settings) -> Lane {
    let top = block.highest();
    let sigmoid = |logit| losses::probability(settings, logit);
    if are_close_logits(block) {
        let (p, q) = (sigmoid(top), sigmoid(-top));
        // With d = top - logit, 1 / sigmoid(logit) is (1 + q (e^d - 1)) / p.
        lane(
            #[inline(always)]
            |i| p / (1.0 + q * small_exp_m1(top - block.scores[i])),
        )
    } else {
        lane(|i| if i < block.len { sigmoid(block.scores[i]) } else { 0.0 })
    }
}

#[inline(always)]
fn of_logits(terms: &mut Lane, block: &Block, settings: &Settings, positive: bool) {
    if !are_close_logits(block) {
        return by_definition(terms, block, settings, positive);
    }
    let top = block.highest();
    let at_top = losses::of_class(settings, top, positive);
    let sign = if positive { -1.0 } else { 1.0 };
    let of_other_class = losses::probability(settings, sign * top);
    fill(
        terms,
        #[inline(always)]
        |i| at_top + small_ln_1p(of_other_class * small_exp_m1(sign * (block.scores[i] - top))),
    );
}

#[inline(always)]
fn are_close_logits(block: &Block) -> bool {
    block.highest() - block.lowest() <= SERIES_REACH
}

fn by_definition(terms: &mut Lane, block: &Block, settings: &Settings, positive: bool) {
    let weights = block.weights(positive);
    fill(
        terms,
        |i| if weights[i] > 0.0 { losses::of_class(settings, block.scores[i], positive) } else { 0.0 },
    );
}
