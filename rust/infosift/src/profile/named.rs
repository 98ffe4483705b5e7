//! The profile of a named table: its rules and keys, their cover, and remarks on single columns.

use rayon::prelude::*;

use super::constants::NEARLY_CONSTANT;
use super::cover::{Cover, minimal_cover};
use super::lattice::profile;
use super::options::{Options, Profile};
use crate::base::{Control, Doubt, Error};
use crate::coding::{Coding, NamedTable, Screen};

/// Counted rows are written out, which for this many cells takes up to 2 GB.
const MOST_COUNTED_CELLS: u64 = 200_000_000;

/// What [`profile_table`] found. Columns go by their position in the table.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct TableProfile {
    /// The rules, keys and constants, and the doubts.
    pub profile: Profile,
    /// The short list from which the rules follow.
    pub cover: Cover,
    /// The number of rows that the table stands for.
    pub rows: usize,
    /// The constants that have no value at all.
    pub empty: Vec<usize>,
    /// The other columns in which 99% of the values, or more, are the same.
    pub nearly_constant: Vec<usize>,
    /// For each column that is a key, the rows of each value that repeats. Empty for the others.
    pub repeated_rows: Vec<Vec<Vec<u32>>>,
}

/// As [`profile()`], on the exact values of a table, which may have counts.
/// [`Options::missing`] is not read, as the table knows its own gaps.
///
/// # Errors
/// As there, and if the table has weights or groups, or its counts stand for over 2 × 10⁸ cells.
pub fn profile_table(
    table: &NamedTable<'_>,
    options: &Options,
    control: &Control,
) -> Result<TableProfile, Error> {
    let origins = table.counted_rows(MOST_COUNTED_CELLS, "a profile")?;
    let in_full = origins.as_ref().map(|rows| NamedTable { counts: None, ..table.take(rows) });
    let screen = Screen::exact(in_full.as_ref().unwrap_or(table), control)?;
    let codings = Vec::from_iter(screen.features.iter().map(|feature| feature.finest()));
    let missing = Vec::from_iter((0..codings.len()).map(|column| screen.missing_code(column)));
    let columns = Vec::from_iter(codings.iter().map(|coding| coding.column()));
    let options = Options { missing: missing.clone(), ..options.clone() };
    let mut profile = profile(&columns, &options, control)?;
    profile.doubts.splice(..0, screen.doubts.iter().cloned());

    let mut repeated_rows = vec![Vec::new(); columns.len()];
    for key in profile.keys.iter().filter(|key| key.repeats > 0) {
        if let [column] = key.columns[..] {
            repeated_rows[column] = repeats(codings[column], missing[column], origins.as_deref());
        }
    }
    let is_nearly_constant = |&column: &usize| {
        let mut sizes = codings[column].sizes();
        sizes.truncate(missing[column].map_or(usize::MAX, |code| code as usize));
        let least = NEARLY_CONSTANT * f64::from(sizes.iter().sum::<u32>());
        codings[column].levels > 1 && sizes.into_iter().any(|rows| f64::from(rows) >= least)
    };
    let is_whole = options.share.1 == 1;
    Ok(TableProfile {
        cover: if is_whole { minimal_cover(&profile.rules) } else { Cover::default() },
        rows: screen.table.rows(),
        empty: profile.constants.iter().copied().filter(|&c| missing[c].is_some()).collect(),
        nearly_constant: (0..columns.len()).into_par_iter().filter(is_nearly_constant).collect(),
        repeated_rows,
        profile,
    })
}

impl TableProfile {
    /// The whole, from the answer to each [`Options::share`]. A share has no cover of its own.
    #[must_use]
    pub fn joined(shares: impl IntoIterator<Item = Self>) -> Self {
        // The size up to which every set was tried.
        let reach = |profile: &Profile| match profile.doubts.last() {
            Some(Doubt::TimeLimit { proven_size, .. }) => proven_size.unwrap_or(0),
            _ => usize::MAX,
        };
        let mut shares = shares.into_iter();
        let mut all = shares.next().unwrap_or_default();
        for Self { profile, repeated_rows, .. } in shares {
            all.repeated_rows.iter_mut().zip(repeated_rows).for_each(|(all, own)| all.extend(own));
            // The share that came least far speaks for all.
            if reach(&profile) < reach(&all.profile) {
                all.profile.doubts = profile.doubts;
            }
            all.profile.rules.extend(profile.rules);
            all.profile.keys.extend(profile.keys);
        }
        all.profile.sort();
        Self { cover: minimal_cover(&all.profile.rules), ..all }
    }
}

/// The rows of each value that is in several, in order of their first.
fn repeats(coding: &Coding, missing: Option<u32>, origins: Option<&[u32]>) -> Vec<Vec<u32>> {
    let sizes = coding.sizes();
    let cells = coding.indices().into_iter().zip(0_u32..);
    let cells = cells.filter(|&(code, _)| sizes[code as usize] > 1 && Some(code) != missing);
    let origin = |row: u32| origins.map_or(row, |origins| origins[row as usize]);
    let mut cells = Vec::from_iter(cells.map(|(code, row)| (code, origin(row))));
    cells.sort_unstable();
    cells.dedup();
    let runs = cells.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1);
    let mut repeats = Vec::from_iter(runs.map(|run| run.iter().map(|&(_, row)| row).collect()));
    repeats.sort_unstable();
    repeats
}
