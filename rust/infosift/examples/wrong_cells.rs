//! Prints the rules and the wrong cells of a CSV file without quotes, with every column as text.
//!
//! Run it with `cargo run -p infosift --example wrong_cells -- orders.csv`.

use std::error::Error;

use infosift::profile::{Options, profile_table};
use infosift::rules::{ErrorOptions, Repair, find_errors};
use infosift::{Control, NamedColumn, NamedTable};

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(std::env::args().nth(1).ok_or("name a CSV file")?)?;
    let mut lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let (names, rows) = (lines.next().ok_or("the file is empty")?, Vec::from_iter(lines));
    let cells = |at: usize| rows.iter().map(move |row| Some(row[at]).filter(|c| !c.is_empty()));
    let columns = names.iter().enumerate().map(|(at, name)| NamedColumn::texts(name, cells(at)));
    let (table, control) = (NamedTable::new(columns.collect())?, Control::default());

    for rule in profile_table(&table, &Options::default(), &control)?.profile.rules {
        let left = Vec::from_iter(rule.columns.iter().map(|&at| names[at])).join(", ");
        println!("{left} → {}: {:.6}", names[rule.target], rule.score);
    }
    for cell in find_errors(&table, &ErrorOptions::default(), &control)?.cells {
        let at = names.iter().position(|&name| name == cell.column).ok_or("no such column")?;
        let repair = match &cell.repair {
            Some(Repair::AsInRow(row)) => rows[*row as usize][at],
            Some(Repair::Text(text)) => text,
            _ => "?",
        };
        let (row, kind) = (cell.row, format!("{:?}", cell.kind).to_lowercase());
        println!("row {row}, {}: {kind}, {:.6}, '{repair}'", cell.column, cell.probability);
    }
    Ok(())
}
