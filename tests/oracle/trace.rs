//! Every point of each kind of curve.

use serde_json::{Value, json};

use crate::point::Confusion;
use crate::sum::{ratio, sum};
use crate::{Expected, number, probability};

impl Expected {
    /// As JSON, with thresholds descending.
    pub fn points(&self, kind: &str) -> Vec<Value> {
        if kind == "calibration" {
            return self.calibration();
        }
        let start = (kind != "pr").then(|| (f64::INFINITY, self.curve.flagging_nothing()));
        let observed = self.curve.levels.iter().map(|level| (level.score, level.confusion));
        start
            .into_iter()
            .chain(observed)
            .map(|(score, confusion)| point(kind, self.settings.oriented(score), confusion))
            .collect()
    }

    fn calibration(&self) -> Vec<Value> {
        if !probability::are_probabilities(&self.rows, &self.settings) {
            return Vec::new();
        }
        probability::bins(&self.curve, &self.settings)
            .into_iter()
            .map(|bin| {
                let weight = sum(bin.iter().map(|level| level.positive + level.negative));
                let predictions = bin.iter().map(|level| {
                    (level.positive + level.negative) / weight * probability::of(level.score, &self.settings)
                });
                json!({
                    "threshold": number(bin[bin.len() - 1].score),
                    "predicted": sum(predictions),
                    "observed": sum(bin.iter().map(|level| level.positive)) / weight,
                    "weight": weight,
                })
            })
            .collect()
    }
}

fn point(kind: &str, threshold: f64, confusion: Confusion) -> Value {
    let Confusion { tp, fp, fn_, tn } = confusion;
    let (threshold, recall, fpr) = (number(threshold), confusion.recall(), confusion.fpr());
    match kind {
        "roc" => json!({"threshold": threshold, "fpr": fpr, "tpr": recall}),
        "pr" => json!({"threshold": threshold, "recall": recall, "precision": confusion.precision()}),
        "det" => json!({"threshold": threshold, "fpr": fpr, "fnr": ratio(fn_, tp + fn_)}),
        "gains" => {
            let share = ratio(tp + fp, sum([tp, fp, fn_, tn]));
            let lift = recall.zip(share).and_then(|(recall, share)| ratio(recall, share));
            json!({"threshold": threshold, "share": share, "recall": recall, "lift": lift})
        }
        _ => panic!("{kind} is no curve"),
    }
}
