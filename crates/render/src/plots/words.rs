//! Users' names as they are shown, and what each metric means.

use std::collections::HashMap;

use bineval_model::{Metric, PointMetric, Report, Slice};

use crate::output::numbers::count;
use crate::output::printable;

pub(super) const LONGEST_NAME: usize = 160;
pub(super) const LONGEST_IN_LEGEND: usize = 48;
pub(super) const LONGEST_NOTE: usize = 600;

/// At most `most` characters and an ellipsis, all of them visible and allowed in XML.
/// It is the middle that goes, since long names often differ only at one end.
pub(super) fn shortened(text: &str, most: usize) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let letters: Vec<_> = text.chars().collect();
    if letters.len() <= most {
        return text;
    }
    letters[..most / 2].iter().chain(&['…']).chain(&letters[letters.len() - most / 2..]).collect()
}

pub(super) fn name(text: &str) -> String {
    shortened(text, LONGEST_NAME)
}

/// Shortens each. Those that differ, but would then look the same, are numbered from the second on.
pub(super) fn distinct<'a>(texts: impl Iterator<Item = &'a str>, most: usize) -> Vec<String> {
    let mut lookalikes: HashMap<String, HashMap<&str, usize>> = HashMap::new();
    let name = |text| {
        let short = shortened(text, most);
        let numbers = lookalikes.entry(short.clone()).or_default();
        let next = numbers.len() + 1;
        match *numbers.entry(text).or_insert(next) {
            1 => short,
            number => format!("{short} #{number}"),
        }
    };
    texts.map(name).collect()
}

pub(super) fn slice(slice: &Slice) -> String {
    pairs(slice.values())
}

/// Quotes keep empty text, outer spaces and the text `(null)` apart from what they look like.
pub(super) fn pairs<'a>(values: impl Iterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let pair = |(key, value): (&str, Option<&str>)| match value {
        Some(text) if matches!(text, "" | "(null)") || text.trim() != text => format!("{key}=\"{text}\""),
        _ => format!("{key}={}", value.unwrap_or("(null)")),
    };
    values.map(pair).collect::<Vec<_>>().join(", ")
}

/// The first `most` items, and then how many more there are.
pub(super) fn first_few(mut items: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut few: Vec<_> = items.by_ref().take(most).collect();
    let more = items.count() as u64;
    few.extend((more > 0).then(|| format!("and {} more", count(more))));
    few
}

pub(super) fn listed(items: impl Iterator<Item = String>, most: usize) -> String {
    first_few(items, most).join(", ")
}

/// `None` if nothing is left out.
pub(super) fn only_first(most: usize, all: usize, what: &str) -> Option<String> {
    (all > most).then(|| format!("Only the first {} of {} {what}.", count(most as u64), count(all as u64)))
}

pub(super) fn what_cells_count<T>(report: &Report<T>) -> String {
    match (report.weighted, &report.run.weight) {
        (false, _) => "Cells count rows.".to_owned(),
        (true, Some(column)) => {
            format!("Cells are sums of the weight {}, not numbers of rows.", name(column))
        }
        (true, None) => "Cells are sums of weights, not numbers of rows.".to_owned(),
    }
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
        Eer => {
            "The error rate where both classes are missed equally often; lower is better. The two mistakes seldom cost the same."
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
            "The mean gap between predicted and observed shares over bins. Predicting the prevalence scores 0, and noise inflates it in small samples."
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
        Share => "The share that is flagged. It is the workload, and says nothing of who is flagged.",
        Lift => "Precision over prevalence; 1 is chance. It cannot exceed one over the prevalence.",
        LrPositive => {
            "What a flag multiplies the odds of a positive by. It is noisy over few false positives."
        }
        LrNegative => "What no flag multiplies those odds by; lower is better. It is noisy over few misses.",
        Cost => "What all the mistakes cost. It is a total, so it grows with the population.",
        _ => "",
    }
}
