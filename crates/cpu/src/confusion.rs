//! Confusion counts at one threshold, in a single pass with no tally.

use bineval_core::{Batch, Error, Scores, key};
use bineval_model::{ClassWeights, ConfusionMatrix, Point};
use rayon::prelude::*;

use crate::Isa;
use crate::stripes::stripes;
use crate::tuning::STRIPE_ROWS;

#[derive(Clone, Copy, Default)]
pub(crate) struct ConfusionCounts {
    positive: u64,
    pub(crate) flagged: u64,
    pub(crate) flagged_positive: u64,
    has_nan: bool,
}

/// The confusion matrix of unweighted rows.
pub fn confusion(labels: &[bool], scores: Scores, threshold: f64, isa: Isa) -> Result<Point, Error> {
    let batch = Batch { labels, scores, weights: None };
    batch.check_lengths()?;
    if labels.is_empty() {
        return Err(Error::NoRows);
    }
    let count_stripe = |(_, stripe): (usize, Batch)| {
        isa.run_widest(
            #[inline(always)]
            || match stripe.scores {
                Scores::F32(scores) => count(stripe.labels, scores, key::round_to_narrow(threshold)),
                Scores::F64(scores) => count(stripe.labels, scores, threshold),
            },
        )
    };
    let counts = stripes(batch, STRIPE_ROWS).map(count_stripe).reduce(ConfusionCounts::default, |a, b| {
        ConfusionCounts {
            positive: a.positive + b.positive,
            flagged: a.flagged + b.flagged,
            flagged_positive: a.flagged_positive + b.flagged_positive,
            has_nan: a.has_nan || b.has_nan,
        }
    });
    if counts.has_nan {
        batch.check_values(0)?;
    }
    let class_weights = |positive: u64, rows: u64| ClassWeights {
        positive: positive as f64,
        negative: (rows - positive) as f64,
    };
    let flagged = class_weights(counts.flagged_positive, counts.flagged);
    let passed =
        class_weights(counts.positive - counts.flagged_positive, labels.len() as u64 - counts.flagged);
    Ok(ConfusionMatrix::new(threshold, flagged, passed).point())
}

/// Takes fewer than 2^16 rows, so that one 32-bit lane counts rows in its low half and positives in its high.
#[inline(always)]
pub(crate) fn count<S: Copy + PartialOrd>(labels: &[bool], scores: &[S], threshold: S) -> ConfusionCounts {
    assert!(labels.len() < 1 << 16, "rows come a stripe at a time");
    let mut flagged = 0u32;
    let mut passed = 0u32;

    for (&label, &score) in labels.iter().zip(scores) {
        let row = u32::from(label) << 16 | 1;
        flagged += if score >= threshold { row } else { 0 };
        passed += if score < threshold { row } else { 0 };
    }
    ConfusionCounts {
        positive: ((flagged + passed) >> 16).into(),
        flagged: (flagged & 0xffff).into(),
        flagged_positive: (flagged >> 16).into(),
        // NaN is on neither side of the threshold.
        has_nan: ((flagged + passed) & 0xffff) as usize != labels.len(),
    }
}
