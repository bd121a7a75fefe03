//! The library's calls on rows in memory, beside a plain read of the same arrays.

use std::cell::LazyCell;

use bineval::{Accumulator, Method, Options, Rows};
use bineval_benches::{group, sizes};
use bineval_core::memory::MemoryPool;
use bineval_cpu::tuning::STRIPE_ROWS;
use bineval_cpu::{Evaluator, Isa};
use bineval_synthetic::{Dtype, Shape, plain_read};
use criterion::{Criterion, criterion_group, criterion_main};
use polars_core::prelude::{Column, DataFrame};

fn in_memory(criterion: &mut Criterion) {
    for (shape, rows) in
        sizes(&[100_000_000]).into_iter().flat_map(|rows| [(Shape::Ctr, rows), (Shape::Balanced, rows)])
    {
        let narrow = LazyCell::new(|| shape.sample(rows, 0, Dtype::F32));
        let wide = LazyCell::new(|| shape.sample(rows, 0, Dtype::F64));
        let weights = LazyCell::new(|| [0.5, 1.0, 2.5].into_iter().cycle().take(rows).collect::<Vec<_>>());
        let frame = LazyCell::new(|| {
            let columns =
                [Column::new("y".into(), &narrow.labels), Column::new("s".into(), &narrow.narrow_scores)];
            DataFrame::new(rows, columns.into()).unwrap()
        });
        let mut group = group(criterion, &shape.name(), rows);
        let mut time = |name: &str, work: &dyn Fn()| {
            group.bench_function(name, |bencher| {
                // Once untimed, which also draws the rows that it needs.
                work();
                bencher.iter(work);
            });
        };
        let report = |method| {
            keep(
                bineval::evaluate(&narrow.labels, &narrow.narrow_scores, &Options::new().method(method))
                    .unwrap(),
            )
        };
        time("read", &|| keep(plain_read(narrow.batch())));
        time("confusion", &|| keep(bineval::confusion(&narrow.labels, &narrow.narrow_scores, 0.5).unwrap()));
        time("binned", &|| report(Method::Binned));
        time("roc_auc", &|| keep(bineval::roc_auc(&narrow.labels, &narrow.narrow_scores).unwrap()));
        time("report", &|| report(Method::Exact));
        time("report_of_frame", &|| {
            keep(Rows::from_data_frame(&frame).label("y").score("s").evaluate(&Options::new()).unwrap());
        });
        time("roc_auc_f64", &|| keep(bineval::roc_auc(&wide.labels, &wide.wide_scores).unwrap()));
        time("report_weighted", &|| {
            let mut accumulator = Accumulator::new(&Options::new()).unwrap();
            accumulator.update_weighted(&narrow.labels, &narrow.narrow_scores, &weights).unwrap();
            keep(accumulator.report().unwrap());
        });
        for isa in Isa::available() {
            time(&format!("report_{}", isa.name()), &|| {
                let mut counter = bineval_cpu::ExactCounter::new(false, &MemoryPool::unlimited(), isa);

                bineval_cpu::for_each_stripe(narrow.batch(), STRIPE_ROWS, |stripe| counter.count(stripe))
                    .unwrap();
                let settings = Default::default();
                let evaluator = Evaluator::new(&settings, isa, Default::default());
                let view = counter.tally().view();
                keep(evaluator.measure(&evaluator.plan(&view).unwrap(), &view).unwrap());
            });
        }
    }
}

fn keep<T>(result: T) {
    std::hint::black_box(result);
}

criterion_group!(benches, in_memory);
criterion_main!(benches);
