//! Turns each row that breaks a sum, a product or an order of dates into one finding.
//!
//! The finding spans the relation's cells, and lies on the one that is likeliest to be wrong.

use std::collections::HashMap;

use rayon::prelude::*;

use super::arithmetic::{Form, Relation, find_relations};
use super::constants::{
    DOUBTFUL_BREACHES, FACTORS, GUESS, LEAST_VALUES, ODDS_PER_SIGN, RESULT_ODDS, ROUNDING_MARGIN,
    SINGLED_OUT, SURE_BREACH,
};
use super::findings::{Cause, Finding, Repair};
use super::inspection::Inspection;
use super::rule::EVEN;
use crate::coding::NamedColumn;

/// Adds to the `findings` on numbers, and drops those for which an equation vouches. Returns the
/// relations whose breaches are errors, which can so check other tables. A cell that is
/// suspected already, there or `by_rules`, is likelier to take the blame.
pub(super) fn by_relations(
    inspection: &Inspection<'_>,
    findings: &mut Vec<Finding>,
    by_rules: &[Finding],
) -> Vec<Relation> {
    let Inspection { given, ref table, options, run, .. } = *inspection;
    let unit = |one: &NamedColumn<'_>| *options.day_lengths.get(&one.name).unwrap_or(&1.0);
    let units = Vec::from_iter(given.columns.iter().map(unit));
    let cell = |row: usize, at: usize| match &table[at].amounts {
        Some(own) => (own.of_code(table[at].given[row]) + own.origin) / units[at],
        None => f64::NAN,
    };
    // Text and sentinels are not as the caller gave them.
    let read = |at: usize, rows: &[u32]| {
        let are_times = table[at].amounts.as_ref()?.are_times;
        Some((rows.iter().map(|&row| cell(row as usize, at)).collect(), are_times))
    };
    let rows = table[0].codes.len();
    let mut relations = find_relations(&given.columns, rows, read, run);
    // Flags obey equations by chance: any two that mostly agree are each the other's square.
    relations.retain(|one| one.columns.iter().any(|&at| table[at].levels() >= LEAST_VALUES));
    // A bare day does not say whether it is before a moment of that day.
    relations.retain(|one| {
        let (Form::Order, &[early, late]) = (one.form, &one.columns[..]) else { return true };
        let is_within =
            |row| cell(row, early).fract() != 0.0 && cell(row, early).floor() == cell(row, late);
        !(0..rows).any(is_within)
    });
    let verdict =
        |relation: &Relation, row: usize| relation.is_broken(|at| cell(row, relation.columns[at]));
    let votes = |row: usize, column: usize, is_broken: bool| {
        let own =
            relations.iter().filter(|one| one.form != Form::Order && one.columns.contains(&column));
        own.filter(|one| verdict(one, row) == Some(is_broken)).count() as i32
    };
    findings.retain(|one| {
        one.cause == Cause::Sentinel && cell(one.row, one.column).is_nan()
            || votes(one.row, one.column, false) == 0
    });
    let suspected = by_rules.iter().chain(&*findings).map(|one| (one.cell(), one.probability));
    let suspected = HashMap::<_, _>::from_iter(suspected);

    let of_relation = |relation: &Relation| {
        let broken = Vec::from_iter((0..rows).filter(|&row| verdict(relation, row) == Some(true)));
        if broken.is_empty() {
            return (Some(relation.clone()), Vec::new());
        }
        let all = (0..rows).filter(|&row| verdict(relation, row).is_some()).count() as u32;
        let (columns, agreeing) = (&relation.columns, all - broken.len() as u32);
        let ranges = Vec::from_iter(columns.iter().map(|&column| {
            let values = (0..rows).map(|row| cell(row, column));
            values.fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)))
        }));
        // Floats lose the last digits of huge integers, so a solution would only look right.
        let is_exact = |&at: &usize| table[at].amounts.as_ref().is_none_or(|own| own.origin == 0.0);
        // Many rows that break it show a term that was left out, such as a discount.
        let share = broken.len() as f64 / f64::from(all.max(1));
        let probability = SURE_BREACH / (1.0 + (share / DOUBTFUL_BREACHES).powi(2));
        // A miss that rounding all but covers is no error.
        let mut looser =
            Relation { relative: ROUNDING_MARGIN * relation.relative, ..relation.clone() };
        looser.rounding.iter_mut().for_each(|rounding| *rounding *= ROUNDING_MARGIN);
        let is_rounding = |row: usize| verdict(&looser, row) != Some(true);
        let firm = if broken.iter().any(|&row| is_rounding(row)) { &looser } else { relation };
        let finding = |row: usize| {
            let cells = Vec::from_iter(columns.iter().map(|&column| cell(row, column)));
            let odds = |at: usize| {
                let (column, solved) = (columns[at], solve(relation, &cells, at));
                let is_possible =
                    solved.is_none_or(|value| (ranges[at].0..=ranges[at].1).contains(&value));
                let is_slip = solved.is_some_and(|value| {
                    FACTORS.iter().any(|one| (value * one.0 / cells[at] - 1.0).abs() < 1e-3)
                });
                let is_result = (at == 0) != (relation.form == Form::Order);
                let signs = votes(row, column, true) - votes(row, column, false)
                    + i32::from(is_slip)
                    - i32::from(!is_possible);
                let suspicion = suspected.get(&(row, column)).unwrap_or(&0.0);
                ODDS_PER_SIGN.powf(f64::from(signs) + suspicion)
                    * if is_result { RESULT_ODDS } else { 1.0 }
            };
            let odds = Vec::from_iter((0..columns.len()).map(odds));
            let at =
                (0..odds.len()).rev().max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0);
            let (rows, is_singled_out) = (all, odds[at] >= SINGLED_OUT * odds.iter().sum::<f64>());
            let cause = match relation.form {
                Form::Sum => {
                    Cause::Sum { agreeing, rows, is_singled_out, subtracted: relation.subtracted }
                }
                Form::Product => Cause::Product { agreeing, rows, is_singled_out },
                Form::Order => Cause::Order { agreeing, rows, is_singled_out },
            };
            let probability = probability * if is_rounding(row) { GUESS } else { 1.0 };
            let solved = solve(relation, &cells, at).filter(|_| columns.iter().all(is_exact));
            let solved = solved.map(|value| written(value, relation.rounding[at]));
            let finding = Finding::new((row, columns[at]), probability, solved, cause);
            Finding { related: columns.clone(), ..finding }
        };
        ((probability >= EVEN).then(|| firm.clone()), broken.into_iter().map(finding).collect())
    };
    let (firm, broken): (Vec<_>, Vec<_>) =
        relations.par_iter().filter(|_| !run.is_over()).map(of_relation).unzip();
    findings.extend(broken.into_iter().flatten());
    firm.into_iter().flatten().collect()
}

/// The value of one cell at which the equation holds, if there is just one.
fn solve(relation: &Relation, cells: &[f64], at: usize) -> Option<f64> {
    let others = || (1..cells.len()).filter(|&term| term != at);
    let sum = || others().map(|term| relation.sign(term) * cells[term]).sum::<f64>();
    let value = match (relation.form, at) {
        (Form::Order, _) => return None,
        (Form::Sum, 0) => sum(),
        (Form::Sum, _) => relation.sign(at) * (cells[0] - sum()),
        (Form::Product, 0) => cells[1] * cells[2],
        (Form::Product, _) if cells[1] == cells[2] => cells[0].sqrt().copysign(cells[at]),
        (Form::Product, _) => cells[0] / cells[3 - at],
    };
    value.is_finite().then_some(value)
}

/// To the decimals of its column, whose values are rounded by this much.
fn written(value: f64, rounding: f64) -> Repair {
    let decimals = (-(2.0 * rounding).log10()).round().clamp(0.0, 10.0) as usize;
    Repair::number(format!("{value:.decimals$}").parse().unwrap_or(value))
}
