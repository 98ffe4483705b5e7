//! Prints the checks that are drafted from a CSV file of numbers.
//!
//! Run it with `cargo run -p infosift --example drafted_checks -- good.csv`.

use std::error::Error;

use infosift::checks::{DraftOptions, draft_checks};
use infosift::{Control, NamedColumn, NamedTable};

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("name a CSV file")?)?;
    let mut lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let (names, rows) = (lines.next().ok_or("the file is empty")?, Vec::from_iter(lines));
    let numbers = |at: usize| rows.iter().map(|row| row[at].parse().unwrap_or(f64::NAN)).collect();
    let values: Vec<Vec<f64>> = (0..names.len()).map(numbers).collect();
    let columns = names.iter().zip(&values).map(|(name, own)| NamedColumn::numbers(name, own));
    let table = NamedTable::new(columns.collect())?;

    for check in draft_checks(&table, &DraftOptions::default(), &Control::default())?.checks {
        println!("{} {:.2} {:?}", check.columns.join(","), check.share, check.test);
    }
    Ok(())
}
