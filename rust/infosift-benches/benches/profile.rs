//! Profiles a table of noise, many-valued columns and approximate dependencies.

use criterion::{BenchmarkId, Criterion, Throughput};
use infosift::profile::{Measure, Options, profile};
use infosift::{Column, Control};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROWS: usize = 100_000;

/// Each column of noise is followed by a coarser copy that is wrong in 2% of rows.
fn table() -> Vec<Vec<u32>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut columns = Vec::new();
    for levels in [4, 8, 20, 60, 300, 2000] {
        let fine: Vec<u32> = (0..ROWS).map(|_| rng.random_range(0..levels)).collect();
        let coarse = fine
            .iter()
            .map(|code| if rng.random_bool(0.02) { rng.random_range(0..levels) } else { *code } / 2)
            .collect();
        columns.extend([fine, coarse]);
    }
    columns
}

fn main() {
    let table = table();
    let columns: Vec<_> = table.iter().map(|codes| Column::new(codes).unwrap()).collect();
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("profile");
    group.throughput(Throughput::Elements(ROWS as u64));
    for measure in [Measure::Rfi, Measure::Mu, Measure::G3] {
        for max_size in [1, 2] {
            let mut options = Options::default();
            (options.measure, options.max_size) = (measure, max_size);
            group.bench_function(BenchmarkId::new(format!("{measure:?}"), max_size), |bencher| {
                bencher.iter(|| profile(&columns, &options, &Control::default()).unwrap());
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
