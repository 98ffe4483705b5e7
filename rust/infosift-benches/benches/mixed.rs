//! An estimate and a test on three numeric columns.
#![allow(missing_docs)]

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use infosift::Control;
use infosift::mixed::{EstimateOptions, TestOptions, Variable::Numeric, ci_test, cmi};
use rand::{Rng, SeedableRng};

/// x and y are z plus noise.
fn fork(rows: usize) -> [Vec<f64>; 3] {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let z: Vec<f64> = (0..rows).map(|_| rng.random()).collect();
    let mut child = || z.iter().map(|z| z + rng.random::<f64>()).collect();
    [child(), child(), z]
}

fn mixed(criterion: &mut Criterion) {
    let (mut group, control) = (criterion.benchmark_group("mixed"), Control::default());
    group.sample_size(10);
    for rows in [500, 2000, 100_000] {
        let columns = fork(rows);
        let [x, y, z] = columns.each_ref().map(|values| [Numeric(values)]);
        group.bench_function(BenchmarkId::new("cmi", rows), |bencher| {
            bencher.iter(|| cmi(&x, &y, &z, &EstimateOptions::default(), &control).unwrap());
        });
        if rows <= 2000 {
            group.bench_function(BenchmarkId::new("ci_test", rows), |bencher| {
                bencher.iter(|| ci_test(&x, &y, &z, &TestOptions::default(), &control).unwrap());
            });
        }
    }
    group.finish();
}

criterion_group!(benches, mixed);
criterion_main!(benches);
