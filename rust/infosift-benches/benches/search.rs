//! Searches tables in which every column is a weak clue to the target, so that many sets compete.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use infosift::search::{Bound, Options, Prior, Score, Table, search};
use infosift::{Column, Control};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CLASSES: u8 = 3;
const COLUMNS: usize = 20;
const ROWS: usize = 1000;

struct Clues {
    columns: Vec<Vec<u8>>,
    target: Vec<u8>,
}

impl Clues {
    /// Each column copies the target in up to 60% of rows, and is noise in the others.
    fn new(rows: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let target: Vec<u8> = (0..rows).map(|_| rng.random_range(0..CLASSES)).collect();
        let column = |position: usize| {
            let fidelity = 0.6 * position as f64 / COLUMNS as f64;
            let clue = |&class: &u8| {
                if rng.random_bool(fidelity) { class } else { rng.random_range(0..4) }
            };
            target.iter().map(clue).collect()
        };
        Self { columns: (0..COLUMNS).map(column).collect(), target }
    }

    /// Starts from the codes each time, since a `Table` keeps work from one search to the next.
    /// Returns the number of sets scored.
    fn search(&self, options: &Options) -> u64 {
        let columns: Vec<_> =
            self.columns.iter().map(|codes| Column::from_bytes(codes).unwrap()).collect();
        let table = Table::new(&columns, Column::from_bytes(&self.target).unwrap()).unwrap();
        let found = search(&table, options, &Control::default()).unwrap();
        assert!(found.exact);
        found.scored
    }
}

fn bounds(criterion: &mut Criterion) {
    let (clues, mut options) = (Clues::new(ROWS), Options::default());
    let mut group = criterion.benchmark_group("bound");
    for bound in [Bound::Paper, Bound::Purity, Bound::Ceiling] {
        options.bound = bound;
        group.bench_function(format!("{bound:?}"), |bencher| {
            bencher.iter(|| clues.search(&options));
        });
    }
}

fn scores(criterion: &mut Criterion) {
    let (clues, mut options) = (Clues::new(ROWS), Options::default());
    options.max_size = Some(4);
    let mut group = criterion.benchmark_group("score");
    for (name, score) in [
        ("smi", Score::Smi { alpha: 1.0, prior: Prior::Uniform }),
        ("rfi", Score::Rfi),
        ("chi2", Score::Chi2 { level: 0.95 }),
        ("mdl", Score::Mdl),
        ("plugin", Score::Plugin),
    ] {
        options.score = score;
        group.bench_function(name, |bencher| bencher.iter(|| clues.search(&options)));
    }
}

fn rows(criterion: &mut Criterion) {
    let mut options = Options::default();
    options.max_size = Some(3);
    let mut group = criterion.benchmark_group("rows");
    for rows in [10_000, 100_000, 1_000_000] {
        let clues = Clues::new(rows);
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(BenchmarkId::from_parameter(rows), |bencher| {
            bencher.iter(|| clues.search(&options));
        });
    }
}

/// Rows × sets a second on one thread, beside a plain histogram loop over ready-made keys.
fn counting(criterion: &mut Criterion) {
    const ROWS: usize = 10_000;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut draw = |levels| (0..ROWS).map(|_| rng.random_range(0..levels)).collect::<Vec<u8>>();
    let mut group = criterion.benchmark_group("counting");

    let keys = draw(u8::MAX);
    group.throughput(Throughput::Elements(ROWS as u64));
    group.bench_function("histogram", |bencher| {
        bencher.iter(|| {
            let mut counts = [0_u32; 256];
            black_box(&keys).iter().for_each(|&key| counts[usize::from(key)] += 1);
            counts
        });
    });

    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut options = Options::default();
    options.max_size = Some(3);
    for levels in [2, 4, 8] {
        let noise = Clues { columns: (0..100).map(|_| draw(levels)).collect(), target: draw(2) };
        let search = || one_thread.install(|| noise.search(&options));
        group.throughput(Throughput::Elements(ROWS as u64 * search()));
        group.bench_function(format!("{levels} values"), |bencher| bencher.iter(search));
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    bounds(&mut criterion);
    scores(&mut criterion);
    rows(&mut criterion);
    counting(&mut criterion);
    criterion.final_summary();
}
