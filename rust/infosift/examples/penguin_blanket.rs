//! Prints the Markov blanket of a penguin's sex among its measurements, with each p-value.
//!
//! Run it from the root of the repository: `cargo run -p infosift --example penguin_blanket`.

use std::error::Error;

use infosift::mixed::{BlanketOptions, Method, markov_blanket};
use infosift::{Control, NamedColumn, NamedTable};

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string("examples/penguins.csv")?;
    let mut lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let (names, rows) = (lines.next().ok_or("the file is empty")?, Vec::from_iter(lines));
    let cells = |name: &str| {
        let at = names.iter().position(|&other| other == name).expect("the file has the column");
        rows.iter().map(move |row| Some(row[at]).filter(|cell| !["", "NA"].contains(cell)))
    };

    let measured = ["bill_length_mm", "bill_depth_mm", "body_mass_g"].map(|name| {
        let parsed = cells(name).map(|cell| cell.and_then(|cell| cell.parse().ok()));
        (name, Vec::from_iter(parsed.map(|number| number.unwrap_or(f64::NAN))))
    });
    let numbers = measured.iter().map(|(name, values)| NamedColumn::numbers(name, values));
    let table =
        NamedTable::new(numbers.chain([NamedColumn::categories("sex", cells("sex"))]).collect())?;
    let mut options = BlanketOptions::default();
    options.method = Method::Analytic;
    let found = markov_blanket(&table, &["sex"], &options, &Control::default())?;
    for (column, test) in found.columns.iter().zip(&found.tests) {
        println!("{column} {:e}", test.pvalue);
    }
    Ok(())
}
