//! CPU against GPU by both methods, across sizes and shapes. `bineval bench` checks their answers.

use std::cell::LazyCell;

use bineval_benches::{group, sizes};
use bineval_cli::bench::Contender;
use bineval_gpu::{Adapter, Device, Tuning};
use bineval_synthetic::{Dtype, Shape};
use criterion::{Criterion, criterion_group, criterion_main};

fn backends(criterion: &mut Criterion) {
    let device = Adapter::choose(None).and_then(|adapter| Device::open(adapter, Tuning::default()));
    match &device {
        Ok(device) => println!("The GPU is {} ({}).", device.adapter.name, device.adapter.kind),
        Err(error) => println!("Only the CPU is measured: {error}"),
    }
    for rows in sizes(&[1_000_000, 10_000_000, 100_000_000]) {
        for shape in [Shape::Ctr, Shape::Balanced, Shape::Fraud, Shape::Saturated, Shape::Ties] {
            let sample = LazyCell::new(|| shape.sample(rows, 0, Dtype::F32));
            let mut group = group(criterion, &shape.name(), rows);
            for contender in Contender::all(device.as_ref().ok()) {
                group.bench_function(contender.name(), |bencher| {
                    let batch = sample.batch();
                    bencher.iter(|| contender.evaluate(batch, &Default::default()).unwrap());
                });
            }
        }
    }
}

criterion_group!(benches, backends);
criterion_main!(benches);
