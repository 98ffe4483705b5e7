//! From a fitted sum to a model whose tables each stand alone.

use super::additive::{EffectTable, Model, Side};
use super::axis::Axis;
use crate::select::constants::{LEAST_PROBABILITY, MOST_ROUNDS, NEGLIGIBLE_MEAN};
use crate::select::frame::ModelFrame;
use crate::select::model::{Entry, Response};

/// The first terms must be the columns, one by one.
pub(in crate::select) fn model_of(
    terms: &[Entry<'_>],
    response: &Response,
    frame: &ModelFrame<'_, '_>,
) -> Model {
    let sets = terms.iter().map(|term| &term.set).take_while(|set| set.columns.len() == 1);
    let columns = Vec::from_iter(sets.clone().map(|set| set.columns[0]));
    let table_of = |Entry { set, effects, .. }: &Entry<'_>| {
        let (cells, mut rows) = (set.joint_cells(), vec![0.0; set.cells()]);
        cells.iter().zip(&frame.weights).for_each(|(&at, &w)| rows[at as usize] += f64::from(w));
        let sides = set.columns.iter().zip(set.sides()).map(|(column, part)| Side {
            axis: columns.iter().position(|at| at == column).expect("each column is a term"),
            place_of_cell: part.cell_of.clone(),
            places: part.cells,
        });
        EffectTable { sides: sides.collect(), effects: effects.clone(), rows }
    };
    let mut tables = Vec::from_iter(terms.iter().map(table_of));
    let (singles, larger) = tables.split_at_mut(columns.len());
    for (table, term) in larger.iter_mut().zip(&terms[columns.len()..]) {
        for (at, member) in term.set.members.iter().enumerate() {
            merge_equal_places(table, at, member.ordered);
        }
        purify(table, singles);
    }

    let means = Vec::from_iter(response.means(&frame.weights).into_iter().map(f64::from));
    let log = |p: f64| p.max(LEAST_PROBABILITY.into()).ln();
    let mut intercept = match response.classes() {
        None => means,
        Some(..=2) => vec![log(means[0]) - log(1.0 - means[0])],
        Some(_) => means.into_iter().map(log).collect(),
    };
    for table in singles {
        let means = remove_means(table, &vec![0; table.rows.len()], 1);
        intercept.iter_mut().zip(means).for_each(|(part, mean)| *part += mean);
    }

    let (mut factor, mut effect_of_part) = (1.0, vec![0]);
    if let Some(scale) = frame.scale_of(response) {
        factor = scale.unit();
        intercept[0] = scale.value(intercept[0]) + frame.target.raw.origin() as f64;
    } else if intercept.len() == 1 {
        // The sum predicts the first class.
        (factor, intercept[0]) = (-1.0, -intercept[0]);
    } else {
        let parts = frame.class_shares(response).into_iter();
        (effect_of_part, intercept) = parts.map(|(at, own)| (at, intercept[at] + log(own))).unzip();
    }
    tables.iter_mut().flat_map(|table| &mut table.effects).for_each(|effect| *effect *= factor);
    let axis = |column, coding| Axis::new(column, coding, frame.whole);
    let classes = response.classes().map(|_| axis(frame.target, frame.target.coding()));
    let axes = sets.map(|set| axis(frame.candidates[set.columns[0]], set.members[0].coding));
    Model { classes, intercept, effect_of_part, axes: axes.collect(), tables }
}

/// Merges the neighbouring places of one side that no step told apart. Its first `ordered` cells
/// are in the order of their values.
fn merge_equal_places(table: &mut EffectTable, at: usize, ordered: usize) {
    let width = table.width();
    let inner: usize = table.sides[at + 1..].iter().map(|side| side.places).product();
    let EffectTable { sides, effects, rows } = table;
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
fn purify(table: &mut EffectTable, singles: &mut [EffectTable]) {
    let (sides, width, mut stride) = (table.sides.clone(), table.width(), table.rows.len());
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
            let means = remove_means(table, place_of, side.places);
            is_pure &= largest(&means) <= negligible;
            moved.iter_mut().zip(means).for_each(|(sum, mean)| *sum += mean);
        }
        if is_pure {
            break;
        }
    }
    for (side, moved) in sides.iter().zip(moved) {
        let EffectTable { sides: own, effects, .. } = &mut singles[side.axis];
        let mut place_of = vec![0; own[0].places];
        for (&own, &place) in own[0].place_of_cell.iter().zip(&side.place_of_cell) {
            place_of[own as usize] = place as usize;
        }
        for (at, effect) in effects.iter_mut().enumerate() {
            *effect += moved[place_of[at / width] * width + at % width];
        }
    }
}

/// Takes from each cell the mean effect of the rows in its place, and returns those means.
fn remove_means(table: &mut EffectTable, place_of: &[usize], places: usize) -> Vec<f64> {
    let width = table.width();
    let (mut means, mut sizes) = (vec![0.0; places * width], vec![f64::MIN_POSITIVE; places]);
    place_of.iter().zip(&table.rows).for_each(|(&place, rows)| sizes[place] += rows);
    for output in 0..width {
        let cells = table.effects[output..].iter().step_by(width).zip(&table.rows);
        for ((effect, rows), &place) in cells.zip(place_of) {
            means[place * width + output] += rows * effect;
        }
        (0..places).for_each(|place| means[place * width + output] /= sizes[place]);
        for (effect, &place) in table.effects[output..].iter_mut().step_by(width).zip(place_of) {
            *effect -= means[place * width + output];
        }
    }
    means
}
