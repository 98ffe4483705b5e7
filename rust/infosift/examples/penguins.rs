//! Prints the sets of columns that best determine a penguin's species, as Python's default does.
//!
//! Run it from the root of the repository: `cargo run -p infosift --example penguins`.
//! With the argument `graph`, it prints the table's graph instead, and with `explain` how well
//! the island and the flipper's length determine the species.

use std::error::Error;

use infosift::graph::{GraphOptions, learn_graph};
use infosift::search::{DiscoverOptions, discover, explain};
use infosift::{Control, NamedColumn, NamedTable};

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string("examples/penguins.csv")?;
    // This file has no quotes. A crate such as `csv` reads any file.
    let mut lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let (names, rows) = (lines.next().ok_or("the file is empty")?, Vec::from_iter(lines));
    let cells =
        |at: usize| rows.iter().map(move |row| Some(row[at]).filter(|c| !["", "NA"].contains(c)));

    let parse = |at| cells(at).map(|cell| cell.map_or(Ok(f64::NAN), str::parse)).collect();
    let numbers: Vec<Result<Vec<f64>, _>> = (0..names.len()).map(parse).collect();
    let column = |at: usize| match &numbers[at] {
        Ok(numbers) => NamedColumn::numbers(names[at], numbers),
        Err(_) => NamedColumn::categories(names[at], cells(at)),
    };
    let table = NamedTable::new((0..names.len()).map(column).collect())?;
    if std::env::args().nth(1).as_deref() == Some("graph") {
        print!("{}", learn_graph(&table, &GraphOptions::default(), &Control::default())?);
        return Ok(());
    }
    if std::env::args().nth(1).as_deref() == Some("explain") {
        let table = NamedTable::new([0, 1, 4].map(column).into())?;
        let found = explain(&table, &["species"], &Default::default(), &Control::default())?;
        println!("{} {} {}", found.set.explained, found.violations, found.support.len());
        return Ok(());
    }
    let found = discover(&table, &["species"], &DiscoverOptions::default(), &Control::default())?;
    println!("{found}");
    Ok(())
}
