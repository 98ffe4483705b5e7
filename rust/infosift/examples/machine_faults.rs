//! Finds what makes a simulated machine fail, then tests whether a suspect adds anything.
//!
//! Faults come when the machine runs hot on the wrong oil for its model. The fan follows the heat,
//! so it predicts faults without causing them.

use infosift::mixed::Variable::{Categorical, Numeric};
use infosift::mixed::{TestOptions, ci_test};
use infosift::search::{Options, Table, search};
use infosift::{Column, Control, Error};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROWS: usize = 1000;
const BINS: usize = 4;

fn main() -> Result<(), Error> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let [model, oil, shift] =
        [2, 2, 3].map(|levels| (0..ROWS).map(|_| rng.random_range(0..levels)).collect::<Vec<_>>());
    let heat: Vec<f64> = (0..ROWS).map(|_| rng.random_range(40.0..100.0)).collect();
    let fan: Vec<f64> =
        heat.iter().map(|heat| 30.0 * heat + rng.random_range(0.0..900.0)).collect();
    let fault: Vec<u32> = (0..ROWS)
        .map(|row| if heat[row] > 70.0 && oil[row] != model[row] { 0.9 } else { 0.05 })
        .map(|risk| rng.random_bool(risk).into())
        .collect();
    let control = Control::default();

    let names = ["model", "oil", "shift", "heat", "fan"];
    let codes = [model, oil, shift, equal_frequency_bins(&heat), equal_frequency_bins(&fan)];
    let columns = codes.iter().map(|codes| Column::new(codes)).collect::<Result<Vec<_>, _>>()?;
    let mut options = Options::default();
    options.k = 3;
    let found = search(&Table::new(&columns, Column::new(&fault)?)?, &options, &control)?;
    println!("What determines a fault (exact: {})", found.exact);
    for dependency in &found.dependencies {
        let set: Vec<&str> = dependency.columns.iter().map(|&column| names[column]).collect();
        println!("  {:.3} nats  {}", dependency.score, set.join(", "));
    }

    // A test takes numbers as they are, with no bins.
    let (x, y, options) = ([Numeric(&fan)], [Categorical(&fault)], TestOptions::default());
    let alone = ci_test(&x, &y, &[], &options, &control)?;
    let given_heat = ci_test(&x, &y, &[Numeric(&heat)], &options, &control)?;
    println!("Is the fan independent of faults?");
    println!("  alone:      p = {:.3}", alone.pvalue);
    println!("  given heat: p = {:.3}", given_heat.pvalue);
    Ok(())
}

/// Codes for values that are all distinct.
fn equal_frequency_bins(values: &[f64]) -> Vec<u32> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| sorted.partition_point(|other| other < value);
    values.iter().map(|value| (rank(value) * BINS / values.len()) as u32).collect()
}
