//! The score of one set, and the bounds on its supersets, outside any search.

use super::state::best_score;
use crate::base::{Error, require};
use crate::count::Partition;
use crate::score::{Bound, Score, Sums, Terms, smoothed};
use crate::table::Table;

/// The score of a set of column positions, in nats.
///
/// # Errors
/// If a position or the score's parameter is out of range.
pub fn evaluate(table: &Table<'_>, set: &[usize], score: Score) -> Result<f64, Error> {
    let (set, objective) = (table.positions(set)?, score.fit(&table.class_rows, Bound::Purity)?);
    let terms = Terms::new(&*objective, &table.class_rows);
    let gain = Partition::whole(table, &terms).split_by(table, &set).sums(table, &terms).gain;
    Ok(objective.line(table.cells(&set)).score(terms.gain_in_nats(gain)))
}

/// A score that neither `set` nor any superset of it within `candidates` exceeds.
///
/// [`Bound::Paper`] is the paper's global bound, maximised over the number of cells by
/// Newton-Raphson. Only [`Bound::Ceiling`] looks at the candidates.
///
/// # Errors
/// If a position or the score's parameter is out of range.
pub fn superset_bound(
    table: &Table<'_>,
    set: &[usize],
    candidates: &[usize],
    score: Score,
    bound: Bound,
) -> Result<f64, Error> {
    let (set, candidates) = (table.positions(set)?, table.positions(candidates)?);
    let objective = score.fit(&table.class_rows, bound)?;
    let terms = Terms::new(&*objective, &table.class_rows);
    let partition = Partition::whole(table, &terms).split_by(table, &set);
    let Sums { gain, mut potential } = partition.sums(table, &terms);
    if bound == Bound::Ceiling {
        let headroom = gain + partition.conditional_entropy(table, &terms);
        potential = potential.min(
            headroom - partition.split_by(table, &candidates).conditional_entropy(table, &terms),
        );
    }
    Ok(best_score(&*objective, terms.potential_in_nats(potential), table.cells(&set))
        + terms.rounding())
}

/// The paper's local bound, in nats: the smoothed H(Y | Z) within one cell is at least this,
/// however Z splits the cell into `parts` parts. `class_rows` has an entry for every class.
///
/// ```
/// let bits = infosift::search::local_bound(&[4, 2, 1, 1], 4, 1.0)? / 2_f64.ln();
/// assert!(bits < 1.77); // What the paper finds for the split into four pure parts.
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// If there is no class or no part, or α is not from 1e-100 to 1e100.
pub fn local_bound(class_rows: &[u64], parts: u64, alpha: f64) -> Result<f64, Error> {
    require!(!class_rows.is_empty() && parts > 0, "there must be a class and a part");
    require!(
        (1e-100..=1e100).contains(&alpha),
        "alpha must be from 1e-100 to 1e100, not {alpha:?}"
    );
    let (classes, parts) = (class_rows.len() as f64, parts as f64);
    let total = class_rows.iter().map(|&rows| rows as f64).sum::<f64>() + parts * classes * alpha;
    let within: f64 = class_rows.iter().map(|&rows| smoothed(alpha, rows as f64)).sum();
    Ok((total / (parts * alpha)).ln() - within / total)
}
