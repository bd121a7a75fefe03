//! Users' names as they are shown, and what each metric means.

use bineval_model::{Metric, PointMetric, Slice};

use crate::output::printable;

const LONGEST_NAME: usize = 160;

/// At most `most` characters and an ellipsis, all of them visible and allowed in XML.
pub(super) fn shortened(text: &str, most: usize) -> String {
    let (start, ellipsis) = text.char_indices().nth(most).map_or((text, ""), |(end, _)| (&text[..end], "…"));
    printable(start).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}") + ellipsis
}

pub(super) fn name(text: &str) -> String {
    shortened(text, LONGEST_NAME)
}

pub(super) fn slice(slice: &Slice) -> String {
    let pairs = slice.values().map(|(column, value)| format!("{column}={}", value.unwrap_or("(null)")));
    pairs.collect::<Vec<_>>().join(", ")
}

/// What a metric means, then when it misleads.
pub(super) fn meaning(metric: Metric) -> &'static str {
    use Metric::*;
    match metric {
        RocAuc => {
            "The chance that a positive outscores a negative. With rare positives it can be high while most flags are false."
        }
        Gini => {
            "ROC AUC stretched so that chance is 0 and perfection 1. It adds nothing to ROC AUC, and doubles every difference."
        }
        PartialAuc => {
            "The area under the ROC curve up to a limit on the false positive rate. It cannot exceed that limit, so it looks small beside ROC AUC."
        }
        PartialAucStandardized => {
            "Partial AUC stretched so that chance is 0.5 and perfection 1. It rests on few negatives when the limit is low."
        }
        AveragePrecision => {
            "The area under the precision-recall curve. Chance scores the prevalence, so it does not compare across populations."
        }
        Ks => {
            "The widest gap between recall and the false positive rate. It judges one threshold, which may not be one you would use."
        }
        LogLoss => {
            "The mean surprise at the labels; lower is better. A few sure mistakes can dominate it, and rare positives make it look small."
        }
        NormalizedEntropy => {
            "Log loss over that of always predicting the prevalence; under 1 beats that. It mixes up poor ranking and poor calibration."
        }
        Brier => {
            "The mean squared error of the probabilities; lower is better. With rare positives, always predicting 0 scores well."
        }
        CalibrationRatio => {
            "Predicted positives over observed ones; 1 is ideal. Errors in opposite directions cancel."
        }
        Ece => {
            "The mean gap between predicted and observed shares in 20 bins. Predicting the prevalence scores 0, and noise inflates it in small samples."
        }
        Prevalence => {
            "The positive share of the rows, by weight. If negatives were sampled and not weighted back, it is too high, and so is precision."
        }
        Gauc => {
            "The mean of the groups' own ROC AUCs, by weight. It ignores ranking across groups, and groups with one class."
        }
        GaucCoverage => {
            "The share of the weight in groups with both classes. When it is low, GAUC speaks mostly for the busiest groups."
        }
        _ => "",
    }
}

pub(super) fn point_meaning(metric: PointMetric) -> &'static str {
    use PointMetric::*;
    match metric {
        Accuracy => "The share of rows called right. With a rare class, never predicting it scores high.",
        BalancedAccuracy => {
            "The mean of recall and specificity. It hides how many flags are false when positives are rare."
        }
        Precision => {
            "The share of flags that are right. It moves with prevalence, and is noisy over few flags."
        }
        Recall => "The share of positives flagged. Flagging everything makes it 1.",
        Specificity => "The share of negatives left alone. Flagging nothing makes it 1.",
        Fpr => "The share of negatives flagged. A small share of many negatives can outnumber the positives.",
        Fnr => "The share of positives missed. It says nothing of false flags.",
        Npv => {
            "The share of unflagged rows that are negative. With rare positives it is near 1 for any model."
        }
        F1 => {
            "The harmonic mean of precision and recall. It ignores true negatives, and what each mistake costs."
        }
        FBeta => "F1 with recall counting beta times as much. Beta is not a ratio of costs.",
        Mcc => "The correlation of flags with labels. It moves with prevalence, as precision does.",
        Youden => "Recall less the false positive rate. It weighs the classes alike, however rare one is.",
        _ => "",
    }
}
