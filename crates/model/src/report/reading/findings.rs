//! Findings from JSON.

use serde::Deserialize;

use super::Readable;
use super::evaluations::{ComparisonJson, EvaluationJson};
use crate::report::{Finding, FindingParts, FindingReport, Report, Slice};

#[derive(Deserialize)]
pub(super) struct FindingJson {
    #[serde(flatten)]
    parts: FindingParts,
    report: EitherJson,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum EitherJson {
    Evaluation(Box<EvaluationJson>),
    Comparison(Box<ComparisonJson>),
}

impl Readable for Finding {
    type Json = FindingJson;

    const STARTS_WITH_WHOLE: bool = false;

    fn slice(&self) -> &Slice {
        &self.slice
    }

    fn read(results: Vec<FindingJson>, head: &mut Report<Self>) -> Result<Vec<Self>, String> {
        if head.segments_tested.is_none() {
            return Err("it does not say how many segments were tested".to_owned());
        }
        let head: &Report<Self> = head;
        let finding = |json: FindingJson| -> Result<Self, String> {
            let report = match json.report {
                EitherJson::Evaluation(result) => {
                    FindingReport::Evaluation(Box::new(result.into_evaluation(head)?))
                }
                EitherJson::Comparison(result) => {
                    FindingReport::Comparison(Box::new(result.into_comparison(head)?))
                }
            };
            Ok(json.parts.with_report(report))
        };
        results.into_iter().map(finding).collect()
    }
}
