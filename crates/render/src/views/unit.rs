//! What a report's intervals take as independent: rows, or the clusters of a column.

use bineval_model::{Evaluation, Report};

use crate::output::numbers::counted;
use crate::output::{Cell, Record};

/// `None` without intervals. It names no flag, since the shell and Python print the same sentence.
pub(crate) fn sentence<T>(report: &Report<T>, whole: &Evaluation) -> Option<String> {
    report.confidence?;
    Some(match report.cluster.as_deref().zip(whole.clusters) {
        // Two samples each have their own number of clusters, and may share some.
        Some((column, _)) if report.run.has_two_samples() => {
            format!("Intervals take the clusters of the column {column} as independent.")
        }
        Some((column, clusters)) => {
            format!("Intervals take {} of the column {column} as independent.", counted(clusters, "cluster"))
        }
        None => {
            "Intervals take rows as independent. If users repeat, give their column to the cluster option."
                .to_owned()
        }
    })
}

/// The columns of CSV, which are named as the keys of JSON are.
pub(super) fn record<T>(report: &Report<T>, clusters: Option<u64>) -> Record {
    let unit = if report.cluster.is_some() { "cluster" } else { "row" };
    Record::new()
        .with_all(report.confidence.map(|_| ("unit", Cell::text(unit))))
        .with_all(report.cluster.as_ref().map(|column| ("cluster", Cell::text(column))))
        .with_all(clusters.map(|clusters| ("clusters", Cell::Count(clusters))))
}
