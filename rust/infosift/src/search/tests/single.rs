//! The score of one set, and the bounds on its supersets, outside any search.

use crate::base::Error;
use crate::count::Partition;
use crate::score::{Bound, Score, Sums, Terms};
use crate::search::state::best_score;
use crate::table::Table;

/// The score of a set of column positions, in nats.
pub(super) fn evaluate(table: &Table<'_>, set: &[usize], score: Score) -> Result<f64, Error> {
    let (set, objective) = (table.positions(set)?, score.fit(&table.class_rows, Bound::Purity)?);
    let terms = Terms::new(&*objective, &table.class_rows);
    let gain = Partition::whole(table, &terms).split_by(table, &set).sums(table, &terms).gain;
    Ok(objective.line(table.cells(&set)).score(terms.gain_in_nats(gain)))
}

/// A score that neither `set` nor any superset of it within `candidates` exceeds.
///
/// [`Bound::Paper`] is the paper's global bound, maximised over the number of cells by
/// Newton-Raphson. Only [`Bound::Ceiling`] looks at the candidates.
pub(super) fn superset_bound(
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
