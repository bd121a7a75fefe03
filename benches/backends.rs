//! CPU against GPU by both methods, from memory and from Parquet, across sizes and shapes.
//!
//! These are the paths of `bineval bench`, which checks their answers.

use std::cell::LazyCell;
use std::io::BufWriter;

use bineval_benches::{group, sizes};
use bineval_engine::inputs::{self, Input};
use bineval_engine::{RunContext, arrays};
use bineval_gpu::{Adapter, Device, Tuning};
use bineval_loader::ParquetWriter;
use bineval_model::{Backend, Method, Options, Request};
use bineval_synthetic::{BLOCK_ROWS, Dtype, Shape};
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
        for shape in Shape::ALL {
            let sample = LazyCell::new(|| shape.sample(rows, 0, Dtype::F32));
            let file = LazyCell::new(|| {
                let file = tempfile::NamedTempFile::new().unwrap();
                ParquetWriter::write_all(BufWriter::new(file.as_file()), sample.batch(), BLOCK_ROWS).unwrap();
                file
            });
            let mut group = group(criterion, &shape.name(), rows);
            for backend in [Backend::Cpu].into_iter().chain(context.device.is_some().then_some(Backend::Gpu))
            {
                for method in [Method::Exact, Method::Binned] {
                    let name = format!("{backend:?} {method:?}").to_lowercase();
                    let mut request = Request::of_options(&Options::new().backend(backend).method(method));
                    group.bench_function(&name, |bencher| {
                        let batch = sample.batch();
                        bencher.iter(|| arrays::evaluate(batch, request.clone(), &context).unwrap());
                    });
                    request.columns.label = Some("label".to_owned());
                    request.columns.scores = vec!["score".to_owned()];
                    group.bench_function(format!("{name} parquet"), |bencher| {
                        let input = Input::Paths(vec![file.path().to_owned()]);
                        bencher.iter(|| inputs::evaluate(&input, request.clone(), &context).unwrap());
                    });
                }
            }
        }
    }
}

criterion_group!(benches, backends);
criterion_main!(benches);
