//! Whether a contender's report is the CPU's exact one, or by the binned method holds it.

use anyhow::{Result, ensure};
use bineval_model::{Evaluation, Method, Metric};

const TOLERANCE: f64 = 1e-12;

pub(super) fn agrees(found: &Evaluation, exact: &Evaluation, method: Method) -> Result<()> {
    ensure!(
        (found.positives, found.negatives) == (exact.positives, exact.negatives),
        "the numbers of rows differ"
    );
    ensure!(found.thresholds == exact.thresholds, "the confusion counts differ");
    ensure!(method == Method::Binned || found.best == exact.best, "the best thresholds differ");
    for (metric, _) in exact.metrics().filter(|&(metric, _)| !found.is_approximate(metric)) {
        let value = found.metric(metric);
        let expected = exact.metric(metric);
        let holds = match (value, expected, found.bounds(metric)) {
            (_, Some(expected), Some(bounds)) => (bounds.low..=bounds.high).contains(&expected),
            (Some(value), Some(expected), None) if metric != Metric::RocAuc => {
                (value - expected).abs() <= TOLERANCE * expected.abs().max(1.0)
            }
            _ => value == expected,
        };
        ensure!(holds, "{} is {value:?}, not {expected:?}", metric.name());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use bineval::Options;

    use super::*;

    #[test]
    fn a_report_of_other_rows_is_found_out_by_either_method() {
        let labels = [false, true, false, true];
        let exact = bineval::evaluate(&labels, &[0.1, 0.2, 0.3, 0.9], &Options::new()).unwrap();
        for method in [Method::Exact, Method::Binned] {
            let evaluate = |scores: [f64; 4]| {
                bineval::evaluate(&labels, &scores, &Options::new().method(method)).unwrap()
            };
            assert!(agrees(&evaluate([0.1, 0.2, 0.3, 0.9]), &exact, method).is_ok());
            assert!(agrees(&evaluate([0.1, 0.4, 0.3, 0.9]), &exact, method).is_err());
        }
    }
}
