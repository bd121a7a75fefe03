//! What differs between the five kinds of result that Python can ask for.

use bineval_model::{
    Choice, Comparison, Curve, Evaluation, Finding, Gated, Report, Snapshot, Worded, without_results,
};
use serde::Serialize;
use serde_json::json;

pub(crate) trait Answerable: Worded + Clone + Serialize + Snapshot + Send + Sync + 'static {
    /// What a pickle calls it.
    const NAME: &str;

    /// The JSON that Python makes attributes from.
    fn outline(report: &Report<Self>) -> serde_json::Result<String> {
        serde_json::to_string(report)
    }

    fn evaluations(&self) -> Vec<&Evaluation> {
        Vec::new()
    }

    fn fails_a_gate(&self) -> bool {
        false
    }

    fn as_curve(&self) -> Option<&Curve> {
        None
    }
}

impl Answerable for Evaluation {
    const NAME: &str = "evaluation";

    fn evaluations(&self) -> Vec<&Evaluation> {
        vec![self]
    }

    fn fails_a_gate(&self) -> bool {
        self.verdicts().iter().any(|verdict| !verdict.passed)
    }
}

impl Answerable for Comparison {
    const NAME: &str = "comparison";

    fn evaluations(&self) -> Vec<&Evaluation> {
        vec![&self.baseline, &self.candidate]
    }

    fn fails_a_gate(&self) -> bool {
        self.verdicts().iter().any(|verdict| !verdict.passed)
    }
}

impl Answerable for Choice {
    const NAME: &str = "choice";
}

impl Answerable for Finding {
    const NAME: &str = "finding";
}

impl Answerable for Curve {
    const NAME: &str = "curve";

    /// There may be a point for each row, so points go to Python as arrays and not in this.
    fn outline(report: &Report<Self>) -> serde_json::Result<String> {
        let outline = |curve: &Curve| {
            json!({
                "score": curve.score,
                "slice": Vec::from_iter(curve.slice.values()),
                "kind": curve.kind,
                "approximate": Vec::from_iter(curve.is_approximate.then_some("points")),
                "notes": curve.notes,
            })
        };
        let curves = Vec::from_iter(report.results.iter().map(outline));
        serde_json::to_string(&(without_results(report), curves))
    }

    fn as_curve(&self) -> Option<&Curve> {
        Some(self)
    }
}
