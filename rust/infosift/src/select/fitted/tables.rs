//! From a fitted sum to a model whose tables each stand alone.

use super::additive::{Model, Side, Table};
use super::axis::Axis;
use crate::coding::NamedTable;
use crate::select::constants::LEAST_PROBABILITY;
use crate::select::model::{Response, Set, Sum};
use crate::select::problem::{Candidate, Problem};
use crate::table::{Code, level_totals, with_codes};

/// Correlated columns hand an effect back and forth, but seldom for so many rounds.
const MOST_ROUNDS: usize = 200;
/// A mean that is this small beside the largest effect is as good as zero.
const NEGLIGIBLE_MEAN: f64 = 1e-7;

/// The sum's first terms are its `columns`, one by one. `whole` is the table as it was given.
pub(in crate::select) fn model_of(
    sum: &Sum<'_>,
    columns: &[usize],
    problem: &Problem<'_, '_>,
    whole: &NamedTable<'_>,
) -> Model {
    let axis = |Candidate { position, raw, feature }: Candidate<'_>, codes| {
        Axis::new(raw, &whole.columns[position], feature.kind, codes)
    };
    let (residuals, width) = (&sum.residuals, sum.residuals.outputs);
    let mut tables = Vec::from_iter(
        sum.terms.iter().map(|term| table_of(&term.set, term.effects.clone(), sum, columns)),
    );
    let (singles, larger) = tables.split_at_mut(columns.len());
    for table in larger {
        for at in 0..table.sides.len() {
            let ordered = sum.predictors[columns[table.sides[at].axis]].ordered;
            merge_equal_places(table, at, ordered, width);
        }
        purify(table, singles, width);
    }

    let mean = |at: usize| f64::from(residuals.means[at]);
    let log = |p: f64| p.max(LEAST_PROBABILITY.into()).ln();
    let mut intercept = match residuals.response {
        Response::Numbers(_) => vec![mean(0)],
        Response::Classes(_, ..=2) => vec![log(mean(0)) - log(1.0 - mean(0))],
        Response::Classes(..) => (0..width).map(|at| log(mean(at))).collect(),
    };
    for table in singles {
        let means = remove_means(table, &vec![0; table.rows.len()], 1, width);
        intercept.iter_mut().zip(means).for_each(|(part, mean)| *part += mean);
    }

    let (mut factor, mut effect_of_part) = (1.0, vec![0]);
    let target = problem.target.feature.finest();
    match (residuals.response, &problem.numbers) {
        (Response::Numbers(_), Some((_, scale))) => {
            (factor, intercept[0]) =
                (scale.unit(), scale.value(intercept[0]) + problem.target.raw.origin() as f64);
        }
        // The sum predicts the first class.
        (Response::Classes(_, ..=2), _) => (factor, intercept[0]) = (-1.0, -intercept[0]),
        (Response::Classes(merged, _), _) => {
            effect_of_part =
                target.first_rows().iter().map(|&row| merged[row as usize].into()).collect();
            // Classes that were merged divide their probability as they do their rows.
            let sizes =
                level_totals(target.column(), residuals.weights.iter().copied().map(f64::from));
            let mut shared = vec![0.0; width];
            effect_of_part.iter().zip(&sizes).for_each(|(&at, size)| shared[at] += size);
            intercept = effect_of_part
                .iter()
                .zip(sizes)
                .map(|(&at, size)| intercept[at] + log(size / shared[at]))
                .collect();
        }
        _ => {}
    }
    tables.iter_mut().flat_map(|table| &mut table.effects).for_each(|effect| *effect *= factor);
    let classes = matches!(residuals.response, Response::Classes(..))
        .then(|| axis(problem.target, target.column()));
    let axes =
        columns.iter().map(|&at| axis(problem.candidates[at], sum.predictors[at].column)).collect();
    Model { classes, intercept, effect_of_part, axes, tables }
}

fn table_of(set: &Set, effects: Vec<f64>, sum: &Sum<'_>, columns: &[usize]) -> Table {
    let (predictors, mut rows) = (sum.predictors, vec![0.0; set.cells(sum.predictors)]);
    let mut count = |cell: usize, weight: &f32| rows[cell] += f64::from(*weight);
    let weights = sum.residuals.weights;
    let parts = if let (&[only], []) = (&set.columns[..], &set.parts[..]) {
        with_codes!(predictors[only].column, |codes| codes
            .iter()
            .zip(weights)
            .for_each(|(code, w)| count(code.index(), w)));
        std::slice::from_ref(predictors[only].at_depth(usize::MAX))
    } else {
        set.joint_cells(predictors)
            .iter()
            .zip(weights)
            .for_each(|(cell, w)| count(cell.index(), w));
        &set.parts
    };
    let sides = set.columns.iter().zip(parts).map(|(column, part)| Side {
        axis: columns
            .iter()
            .position(|at| at == column)
            .expect("a term lies within the kept columns"),
        place_of_cell: part.cell_of.clone(),
        places: part.cells,
    });
    Table { sides: sides.collect(), effects, rows }
}

/// Merges the neighbouring places of one side that no step told apart. Its first `ordered` cells
/// are in the order of their values.
fn merge_equal_places(table: &mut Table, at: usize, ordered: usize, width: usize) {
    let inner: usize = table.sides[at + 1..].iter().map(|side| side.places).product();
    let Table { sides, effects, rows } = table;
    let (side, mut new_place) = (&mut sides[at], vec![0]);
    let (places, mergeable) =
        (side.places, side.place_of_cell[..ordered].last().map_or(0, |&last| last as usize));
    for place in 1..places {
        let is_same = |block: &[f64]| {
            block[(place - 1) * inner * width..][..inner * width]
                == block[place * inner * width..][..inner * width]
        };
        let is_merged =
            place <= mergeable && effects.chunks_exact(places * inner * width).all(is_same);
        new_place.push(new_place[place - 1] + usize::from(!is_merged));
    }
    side.places = new_place[places - 1] + 1;
    side.place_of_cell.iter_mut().for_each(|place| *place = new_place[*place as usize] as u32);
    let cells = rows.len() / places * side.places;
    let (mut new_effects, mut new_rows) = (vec![0.0; cells * width], vec![0.0; cells]);
    for (cell, (own, rows)) in effects.chunks_exact(width).zip(rows.iter()).enumerate() {
        let new = (cell / inner / places * side.places + new_place[cell / inner % places]) * inner
            + cell % inner;
        new_effects[new * width..][..width].copy_from_slice(own);
        new_rows[new] += rows;
    }
    (*effects, *rows) = (new_effects, new_rows);
}

/// Moves what a table shares with each of its columns into that column's own table, as in Lengerich
/// and others, "Purifying interaction effects with the functional ANOVA" (2020).
fn purify(table: &mut Table, singles: &mut [Table], width: usize) {
    let (sides, mut stride) = (table.sides.clone(), table.rows.len());
    let places = Vec::from_iter(sides.iter().map(|side| {
        stride /= side.places;
        Vec::from_iter((0..table.rows.len()).map(|cell| cell / stride % side.places))
    }));
    let mut moved = Vec::from_iter(sides.iter().map(|side| vec![0.0; side.places * width]));
    let largest =
        |values: &[f64]| values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    let negligible = NEGLIGIBLE_MEAN * largest(&table.effects);
    for _ in 0..MOST_ROUNDS {
        let mut is_pure = true;
        for ((side, place_of), moved) in sides.iter().zip(&places).zip(&mut moved) {
            let means = remove_means(table, place_of, side.places, width);
            is_pure &= largest(&means) <= negligible;
            moved.iter_mut().zip(means).for_each(|(sum, mean)| *sum += mean);
        }
        if is_pure {
            break;
        }
    }
    for (side, moved) in sides.iter().zip(moved) {
        let Table { sides: own, effects, .. } = &mut singles[side.axis];
        let mut place_of = vec![0; own[0].places];
        own[0]
            .place_of_cell
            .iter()
            .zip(&side.place_of_cell)
            .for_each(|(&own, &place)| place_of[own as usize] = place);
        for (effects, place) in effects.chunks_exact_mut(width).zip(place_of) {
            effects
                .iter_mut()
                .zip(&moved[place as usize * width..])
                .for_each(|(effect, more)| *effect += more);
        }
    }
}

/// Takes from each cell the mean effect of the rows in its place, and returns those means.
fn remove_means(table: &mut Table, place_of: &[usize], places: usize, width: usize) -> Vec<f64> {
    let (mut means, mut sizes) = (vec![0.0; places * width], vec![f64::MIN_POSITIVE; places]);
    place_of.iter().zip(&table.rows).for_each(|(&place, rows)| sizes[place] += rows);
    for output in 0..width {
        for ((effect, rows), &place) in
            table.effects[output..].iter().step_by(width).zip(&table.rows).zip(place_of)
        {
            means[place * width + output] += rows * effect;
        }
        (0..places).for_each(|place| means[place * width + output] /= sizes[place]);
        for (effect, &place) in table.effects[output..].iter_mut().step_by(width).zip(place_of) {
            *effect -= means[place * width + output];
        }
    }
    means
}
