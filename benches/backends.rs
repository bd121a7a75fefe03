//! CPU against GPU by both methods, across sizes and shapes. `bineval bench` checks their answers.

use std::cell::LazyCell;

use bineval_benches::{group, sizes};
use bineval_engine::{RunContext, arrays};
use bineval_gpu::{Adapter, Device, Tuning};
use bineval_model::{Backend, Method, Options, Request};
use bineval_synthetic::{Dtype, Shape};
use criterion::{Criterion, criterion_group, criterion_main};

fn backends(criterion: &mut Criterion) {
    let device = Adapter::choose(None).and_then(|adapter| Device::open(adapter, Tuning::default()));
    let device = device.map_err(bineval::Error::from);
    match &device {
        Ok(device) => println!("The GPU is {} ({}).", device.adapter.name, device.adapter.kind),
        Err(error) => println!("Only the CPU is measured: {error}"),
    }
    let context = RunContext { device: device.ok(), ..RunContext::default() };
    for rows in sizes(&[1_000_000, 10_000_000, 100_000_000]) {
        for shape in [Shape::Ctr, Shape::Balanced, Shape::Fraud, Shape::Saturated, Shape::Ties] {
            let sample = LazyCell::new(|| shape.sample(rows, 0, Dtype::F32));
            let mut group = group(criterion, &shape.name(), rows);
            for backend in [Backend::Cpu].into_iter().chain(context.device.is_some().then_some(Backend::Gpu))
            {
                for method in [Method::Exact, Method::Binned] {
                    let request = Request::of_options(&Options::new().backend(backend).method(method));
                    group.bench_function(format!("{backend:?} {method:?}").to_lowercase(), |bencher| {
                        let batch = sample.batch();
                        bencher.iter(|| arrays::evaluate(batch, request.clone(), &context).unwrap());
                    });
                }
            }
        }
    }
}

criterion_group!(benches, backends);
criterion_main!(benches);
