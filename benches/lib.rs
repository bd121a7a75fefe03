//! What the benchmarks share.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};

/// The sizes in `BINEVAL_BENCH_ROWS`, separated by commas, or else `default`.
pub fn sizes(default: &[usize]) -> Vec<usize> {
    let parse = |size: &str| size.parse().expect("BINEVAL_BENCH_ROWS holds whole numbers");
    std::env::var("BINEVAL_BENCH_ROWS")
        .map_or_else(|_| default.to_vec(), |sizes| sizes.split(',').map(parse).collect())
}

/// A group for work that takes up to seconds, reported in rows a second.
pub fn group<'a>(criterion: &'a mut Criterion, shape: &str, rows: usize) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(format!("{shape}-{rows}"));
    group.throughput(Throughput::Elements(rows as u64)).sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    group
}
