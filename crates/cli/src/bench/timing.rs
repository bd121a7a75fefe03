//! The figures of one backend and method on one shape.

use bineval_model::{Backend, Evaluation, Method, Metric};
use bineval_synthetic::Shape;
use serde::Serialize;

use super::ceilings::Ceilings;
use super::contenders::Contender;
use super::stopwatch::TimedRun;

#[derive(Serialize)]
pub(super) struct Timing {
    pub(super) shape: String,
    pub(super) backend: Backend,
    pub(super) method: Method,
    pub(super) rows_per_second: f64,
    pub(super) parquet_rows_per_second: f64,
    pub(super) kernel_rows_per_second: Option<f64>,
    pub(super) setup_seconds: Option<f64>,
    /// Shares of the time from memory. They overlap, so they need not add up to 1.
    pub(super) host_share: Option<f64>,
    pub(super) bus_share: Option<f64>,
    pub(super) kernel_share: Option<f64>,
    /// The share of the rows that the device counted.
    pub(super) device_share: Option<f64>,
    pub(super) roc_auc: Option<f64>,
    pub(super) roc_auc_half_width: Option<f64>,
}

impl Timing {
    pub(super) fn new(
        shape: Shape,
        contender: &Contender,
        setup_seconds: Option<f64>,
        in_memory: &TimedRun<Evaluation>,
        parquet_seconds: f64,
        ceilings: &Ceilings,
    ) -> Self {
        let TimedRun { result: evaluation, seconds, end, activity } = in_memory;
        let rows = evaluation.rows as f64;
        let bounds = evaluation.bounds(Metric::RocAuc).filter(|_| contender.method == Method::Binned);
        let host_seconds = activity.map(|activity| {
            let folding_seconds = activity.finished.map_or(0.0, |finished| (*end - finished).as_secs_f64());
            activity.host_seconds / rayon::current_num_threads() as f64 + folding_seconds
        });
        let bus_seconds = activity.zip(ceilings.bus_bytes_per_second).map(|(activity, [up, down])| {
            activity.uploaded_bytes as f64 / up + activity.downloaded_bytes as f64 / down
        });
        let kernel_seconds =
            activity.and_then(|activity| activity.kernel_seconds).filter(|&seconds| seconds > 0.0);
        let share = |part: Option<f64>| part.map(|part| part / seconds);
        Self {
            shape: shape.name(),
            backend: contender.backend(),
            method: contender.method,
            rows_per_second: rows / seconds,
            parquet_rows_per_second: rows / parquet_seconds,
            kernel_rows_per_second: kernel_seconds.map(|seconds| rows / seconds),
            setup_seconds,
            host_share: share(host_seconds),
            bus_share: share(bus_seconds),
            kernel_share: share(kernel_seconds),
            device_share: activity.map(|activity| activity.counted_rows as f64 / rows),
            roc_auc: evaluation.metric(Metric::RocAuc),
            roc_auc_half_width: bounds.map(|bounds| (bounds.high - bounds.low) / 2.0),
        }
    }
}
