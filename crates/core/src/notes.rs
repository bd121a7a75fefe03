//! Warnings about numbers that are right but easy to misread.

use bineval_model::parameter::{EPS, LOWER_IS_POSITIVE, POSITIVE, THRESHOLD};
use bineval_model::{ConfusionMatrix, Measurements, Metric, Point, PointMetric, Settings};

/// `clipped` rows had a score within the clip of the wrong label.
pub(crate) fn write_notes(measurements: &mut Measurements, settings: &Settings, clipped: u64) {
    let is_clipped = !settings.logits && measurements.metric(Metric::LogLoss).is_some();
    let notes = notes(measurements, if is_clipped { clipped } else { 0 }, settings);
    measurements.notes.extend(notes);
}

fn notes(measurements: &Measurements, clipped: u64, settings: &Settings) -> Vec<String> {
    let mut notes = Vec::new();
    // With weights, an area of exactly one half may round to just below it.
    if measurements.metric(Metric::RocAuc).is_some_and(|auc| auc < 0.5 - 1e-12) {
        notes.push(format!(
            "ROC AUC is under 0.5: negatives outscore positives. If the labels are swapped, see {POSITIVE}, and if the scores are, {LOWER_IS_POSITIVE}."
        ));
    }
    // The default threshold says nothing of scores on another scale, or to a reader who chose other points.
    let is_unasked = settings.has_default_threshold
        && (measurements.metric(Metric::LogLoss).is_none() || !measurements.at_is_met.is_empty());
    let points = if is_unasked { &[] } else { measurements.requested_points() };
    if let (Some(place), Some(prevalence)) =
        (place(points, is_no_better_than_majority), measurements.metric(Metric::Prevalence))
    {
        let (class, share) =
            if prevalence > 0.5 { ("positive", prevalence) } else { ("negative", 1.0 - prevalence) };
        notes.push(format!(
            "Accuracy {place} is no better than always answering the majority class, {class}, which is {:.2}% accurate.",
            100.0 * share
        ));
    }
    if let Some(place) = place(points, |point| ConfusionMatrix::of(point).flagged.total() == 0.0) {
        let wider = if settings.is_negated { "higher" } else { "lower" };
        notes.push(format!(
            "Nothing is predicted positive {place}, so precision is undefined there. Try a {wider} {THRESHOLD}."
        ));
    }
    if clipped > 0 {
        let rows = if clipped == 1 { "1 row was".to_owned() } else { format!("{clipped} rows were") };
        notes.push(format!(
            "{rows} sure and wrong, and clipped to a loss of {:.2}: log loss depends on {EPS}.",
            -settings.eps.ln()
        ));
    }
    notes
}

fn is_no_better_than_majority(point: &Point) -> bool {
    let beats_all_negative = point.true_positives > point.false_positives;
    let beats_all_positive = point.true_negatives > point.false_negatives;
    point.metric(PointMetric::Youden).is_some() && !(beats_all_negative && beats_all_positive)
}

/// Names the thresholds where `test` holds, if there are any.
fn place(points: &[Point], test: impl Fn(&Point) -> bool) -> Option<String> {
    let mut matching = points.iter().filter(|point| test(point));
    let first = matching.next()?.threshold;
    Some(match matching.count() {
        0 => format!("at threshold {first:?}"),
        more => format!("at threshold {first:?} and {more} more"),
    })
}
