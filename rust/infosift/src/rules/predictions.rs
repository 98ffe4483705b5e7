//! Predicts each column from the others with the model of `select`, and weighs its cells by that.
//!
//! The models are fitted on a sample, whose rows are predicted out of fold. They then score the rest.

use rayon::prelude::*;

use super::amounts::{Amounts, Sorted};
use super::arithmetic::sample_rows;
use super::clock::Clock;
use super::constants::{
    CALM, EXPLAINED_OF_CLASSES, EXPLAINED_OF_NUMBERS, FEWEST_FITTED_ROWS, FITTED_CELLS,
    LEAST_LABELS, MOST_ALIKE_OUTLIERS, MOST_CLASSES, MOST_CORRELATED, MOST_FITTED_ROWS,
    MOST_NUMBERED_CLASSES, MOST_PREDICTORS, MOST_UNORDERED, OUTER, OUTLIER, UNEXPLAINED,
};
use super::detached::Outliers;
use super::findings::{Cause, Finding, Suggestion};
use super::labels::Flips;
use super::scales::{Spread, Suspect, misscaled};
use super::table::{MISSING, WorkingColumn};
use crate::base::Error;
use crate::coding::{Kind, NamedColumn, NamedTable};
use crate::math::linalg::{dot, remove_span, unit_length};
use crate::select::{Model, OutOfFold, Predicted, out_of_fold, screened_for_models};

/// Rows are scored in blocks of about this many cells, so that memory does not grow with the table.
const CELLS_IN_A_BLOCK: usize = 500_000;

/// Wrong numbers and wrong class labels. `known` wrong numbers were found before.
pub(super) fn by_prediction(
    table: &[WorkingColumn<'_>],
    amounts: &mut [Option<Amounts>],
    known: f64,
    clock: &Clock<'_>,
) -> Result<Vec<Finding>, Error> {
    let columns = table.par_iter().zip(amounts).enumerate();
    let columns: Vec<_> =
        columns.map(|(at, (column, amounts))| Column::new(at, column, amounts)).collect();
    let (rows, control) = (table[0].codes.len(), clock.run.control);
    let size = (FITTED_CELLS / table.len()).clamp(FEWEST_FITTED_ROWS, MOST_FITTED_ROWS);
    let sample = Vec::from_iter(sample_rows(rows, size).into_iter().map(|row| row as usize));
    let cells = Vec::from_iter(columns.iter().map(|column| column.cells(&sample)));
    let screen = screened_for_models(&named(&columns, &cells)?, control)?;
    let scores = Vec::from_iter(columns.iter().zip(&cells).map(|(one, cells)| one.scores(cells)));

    control.begin("predicting each column", Some(table.len()));
    let of_labels = rows * columns.iter().filter(|column| column.may_be_labels()).count();
    let judges = columns.par_iter().filter(|_| clock.has_time()).filter_map(|column| {
        control.advance(1);
        // One column of labels that predicts another is a rule, and has been judged as one.
        let is_rule = |fit: &OutOfFold| {
            matches!(fit.columns[..], [only] if !columns[only].is_numeric && !column.is_numeric)
        };
        let fit = |least| {
            let near = predictors(&scores, column, &cells[column.position])?;
            out_of_fold(&screen, column.position, &near, least, clock.run).filter(|fit| !is_rule(fit))
        };
        Judge::new(column, &sample, fit, of_labels)
    });
    let (judges, mut found): (Vec<_>, Vec<_>) = judges.unzip();

    let used = columns
        .iter()
        .filter(|column| judges.iter().any(|one| one.related.contains(&column.position)));
    let (used, mut sampled) = (Vec::from_iter(used), sample.iter().peekable());
    let others = (0..rows as u32).filter(|&row| sampled.next_if_eq(&&(row as usize)).is_none());
    let others = Vec::from_iter(others);
    let blocks = others.par_chunks(CELLS_IN_A_BLOCK.div_ceil(table.len()));
    control.begin("weighing numbers and labels", Some(blocks.len()));
    let blocks = blocks.filter(|_| !judges.is_empty() && clock.has_time()).map(|block| {
        control.advance(1);
        let block = Vec::from_iter(block.iter().map(|&row| row as usize));
        let cells = Vec::from_iter(used.iter().map(|column| column.cells(&block)));
        let table = (!used.is_empty()).then(|| named(used.iter().copied(), &cells)).transpose()?;
        let of = |judge: &Judge<'_>| {
            let predicted = judge
                .model
                .as_ref()
                .zip(table.as_ref())
                .map(|(model, table)| model.predict(table))
                .transpose()?;
            Ok(judge.weigh(&block, predicted.as_deref()))
        };
        judges.iter().map(of).collect::<Result<Vec<_>, Error>>()
    });
    for block in blocks.collect::<Result<Vec<_>, _>>()? {
        for (all, own) in found.iter_mut().zip(block) {
            all.0.extend(own.0);
            all.1.extend(own.1);
        }
    }
    let (mut findings, mut suspects) = (Vec::new(), Vec::new());
    let mut related = vec![Vec::new(); table.len()];
    for (judge, own) in judges.into_iter().zip(found) {
        findings.extend(own.0);
        let is_scaled = matches!(judge.method, Method::Numbers { spread: Some(_), .. });
        suspects.extend(is_scaled.then_some((judge.column.column.present as f64, own.1)));
        related[judge.column.position] = judge.related;
    }
    findings.extend(misscaled(suspects, known));
    findings.iter_mut().for_each(|finding| finding.related.clone_from(&related[finding.column]));
    Ok(findings)
}

/// The columns beside the target. Of those that have scores, a numeric target keeps only the most
/// correlated. `None` if they show that none of its `cells` stands out, and so a model would not pay.
fn predictors(
    scores: &[Option<Vec<f64>>],
    target: &Column<'_>,
    cells: &[f64],
) -> Option<Vec<usize>> {
    let (at, last) = (target.position, scores.len().saturating_sub(MOST_PREDICTORS));
    let near =
        (at.saturating_sub(MOST_PREDICTORS / 2).min(last)..scores.len()).take(MOST_PREDICTORS);
    let (mut kept, mut correlated) = (Vec::new(), Vec::new());
    for other in near.filter(|&other| other != at) {
        match scores[at].as_ref().zip(scores[other].as_ref()).filter(|_| target.is_numeric) {
            Some((own, theirs)) => correlated.push((dot(own, theirs), theirs, other)),
            None => kept.push(other),
        }
    }
    correlated.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    correlated.truncate(MOST_CORRELATED);
    let sees_all = kept.is_empty() && cells.len() == target.column.codes.len();
    if sees_all && target.outliers.is_none() {
        let guess = |row: usize| correlated.iter().map(|one| one.0 * one.1[row]).sum();
        let guess = unit_length((0..cells.len()).map(guess).collect());
        let mut misses = [centred(cells.iter().copied())];
        remove_span(&mut misses, guess.as_slice());
        let (sum, most) =
            misses[0].iter().fold((0.0, 0.0), |a, x| (a.0 + x.abs(), x.abs().max(a.1)));
        if most <= CALM * sum / cells.len() as f64 {
            return None;
        }
    }
    kept.extend(correlated.into_iter().map(|one| one.2));
    Some(kept)
}

/// With zero for a missing cell.
fn centred(cells: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let present = cells.clone().filter(|cell| !cell.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |a, cell| (a.0 + cell, a.1 + 1.0));
    cells.map(|cell| if cell.is_nan() { 0.0 } else { cell - sum / count }).collect()
}

/// A column as the models see it.
struct Column<'a> {
    position: usize,
    column: &'a WorkingColumn<'a>,
    amounts: Option<(&'a Amounts, Sorted)>,
    outliers: Option<Outliers>,
    is_numeric: bool,
}

impl<'a> Column<'a> {
    fn new(
        position: usize,
        column: &'a WorkingColumn<'a>,
        amounts: &'a mut Option<Amounts>,
    ) -> Self {
        let mut own = Self { position, column, amounts: None, outliers: None, is_numeric: false };
        let Some(amounts) = amounts else { return own };
        let sorted = amounts.sorted(column);
        if !sorted.values.is_empty() {
            amounts.choose_scale(&sorted);
            own.outliers = Outliers::of(&sorted, amounts);
            // A few whole numbers may be classes.
            let are_few = sorted.values.len() <= MOST_NUMBERED_CLASSES
                && sorted.values.iter().all(|v| v.fract() == 0.0);
            own.is_numeric = !are_few || own.outliers.is_some() || amounts.are_times;
            own.amounts = Some((amounts, sorted));
        }
        own
    }

    fn may_be_labels(&self) -> bool {
        let classes = self.column.counts.iter().filter(|&&rows| rows > 0).count();
        !self.is_numeric
            && (2..=MOST_CLASSES).contains(&classes)
            && self.column.present >= LEAST_LABELS
    }

    /// A class that a rule blamed still counts, as it shows how many labels were flipped.
    fn code(&self, row: usize) -> u32 {
        let given = self.column.given.codes[row];
        let is_class = !self.is_numeric && given != MISSING && self.column.count(given) > 0;
        if is_class { given } else { self.column.codes[row] }
    }

    /// NaN for a missing one.
    fn cell(&self, code: u32) -> f64 {
        match &self.amounts {
            Some((amounts, _)) if !self.is_numeric => amounts.of_code(code),
            Some((amounts, _)) => amounts.scaled(amounts.of_code(code)),
            None if code == MISSING => f64::NAN,
            None => code.into(),
        }
    }

    /// Its cells without their tails, centred and of unit length. `None` for three classes or more.
    fn scores(&self, cells: &[f64]) -> Option<Vec<f64>> {
        let (low, high) = match &self.amounts {
            Some((amounts, sorted)) if self.is_numeric => {
                [OUTER, 1.0 - OUTER].map(|share| amounts.scaled(sorted.quantile(share))).into()
            }
            _ => (self.column.given.levels <= 2).then_some((f64::MIN, f64::MAX))?,
        };
        unit_length(centred(cells.iter().map(|cell| cell.clamp(low, high))))
    }

    fn cells(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.cell(self.code(row))).collect()
    }
}

fn named<'a, 'c>(
    columns: impl IntoIterator<Item = &'c Column<'c>>,
    cells: &'a [Vec<f64>],
) -> Result<NamedTable<'a>, Error> {
    let columns = columns.into_iter().zip(cells).map(|(column, cells)| {
        let kind = match column.amounts {
            Some(_) if column.is_numeric => Kind::Numeric,
            Some(_) if column.column.given.levels > MOST_UNORDERED => Kind::Ordinal,
            _ => Kind::Categorical,
        };
        NamedColumn::numbers(column.column.given.name, cells).with_kind(kind)
    });
    NamedTable::new(columns.collect())
}

/// What weighs the cells of one column.
struct Judge<'a> {
    column: &'a Column<'a>,
    model: Option<Model>,
    related: Vec<usize>,
    method: Method,
}

enum Method {
    /// Without a model, each row's prediction is the `middle`.
    Numbers { middle: f64, spread: Option<Spread> },
    /// The model's classes are these cells, and have these codes.
    Labels { flips: Flips, cells: Vec<f64>, codes: Vec<u32> },
}

type Weighed = (Vec<Finding>, Vec<Suspect>);

impl<'a> Judge<'a> {
    /// With what it makes of the sample. `None` if no cell of the column could be found wrong.
    fn new(
        column: &'a Column<'a>,
        sample: &[usize],
        fit: impl Fn(f64) -> Option<OutOfFold>,
        of_labels: usize,
    ) -> Option<(Self, Weighed)> {
        let codes = Vec::from_iter(sample.iter().map(|&row| column.code(row)));
        let present = || (0..sample.len()).filter(|&at| !column.cell(codes[at]).is_nan());
        let (fit, predicted, method) = if let (Some((amounts, sorted)), true) =
            (&column.amounts, column.is_numeric)
        {
            let middle = amounts.scaled(sorted.quantile(0.5));
            let is_worth_it = !amounts.are_times && sorted.quantile(0.2) < sorted.quantile(0.8)
                || column.outliers.is_some();
            let fit = is_worth_it.then(|| fit(EXPLAINED_OF_NUMBERS))?;
            let predicted = match fit.as_ref().map(|fit| &fit.predicted) {
                Some(Predicted::Numbers(means)) => Some(means.clone()),
                _ => None,
            };
            let pair = |at: usize| {
                (amounts.of_code(codes[at]), predicted.as_ref().map_or(middle, |all| all[at]))
            };
            let spread = Spread::of(amounts, sorted, &Vec::from_iter(present().map(pair)));
            (fit.filter(|_| predicted.is_some()), predicted, Method::Numbers { middle, spread })
        } else {
            let fit = column.may_be_labels().then(|| fit(EXPLAINED_OF_CLASSES))??;
            let Predicted::Classes(chances) = &fit.predicted else { return None };
            let mut classes =
                Vec::from_iter(present().map(|at| (column.cell(codes[at]), codes[at])));
            classes.sort_by(|a, b| a.0.total_cmp(&b.0));
            classes.dedup_by_key(|class| class.0);
            let (cells, class_codes): (Vec<_>, _) = classes.into_iter().unzip();
            let width = cells.len();
            let all = Vec::from_iter(
                (0..sample.len() * width).map(|at| chances.of(at / width, at % width)),
            );
            let class = |at: usize| cells.partition_point(|&cell| cell < column.cell(codes[at]));
            let rows = Vec::from_iter(present().map(|at| (class(at), &all[at * width..][..width])));
            let flips = Flips::of(&rows, of_labels)?;
            (Some(fit), Some(all), Method::Labels { flips, cells, codes: class_codes })
        };
        let (model, related) = fit.map(|fit| (fit.model, fit.columns)).unzip();
        let judge = Self { column, model, related: related.unwrap_or_default(), method };
        let weighed = judge.weigh(sample, predicted.as_deref());
        Some((judge, weighed))
    }

    /// `predicted` has a number or the probability of each class, for each of the rows in turn.
    fn weigh(&self, rows: &[usize], predicted: Option<&[f64]>) -> Weighed {
        let (Column { position, column, amounts, outliers, .. }, mut found) =
            (self.column, Weighed::default());
        let find_mode =
            || (0..column.given.levels as u32).max_by_key(|&code| column.count(code)).unwrap_or(0);
        let mut mode = None;
        for (at, &row) in rows.iter().enumerate() {
            let (cell, code) = ((row, *position), self.column.code(row));
            match (&self.method, amounts, predicted) {
                (Method::Labels { flips, cells, codes }, _, Some(all)) => {
                    // A model gives a last class, of no chance, if the column has gaps.
                    let all = &all[at * (all.len() / rows.len())..][..cells.len()];
                    let own = self.column.cell(code);
                    let class = cells.iter().position(|&cell| cell == own);
                    found.0.extend(class.and_then(|class| flips.finding(cell, class, all, codes)));
                }
                (Method::Numbers { middle, spread }, Some((amounts, sorted)), _) => {
                    let (value, predicted) =
                        (amounts.of_code(code), predicted.map_or(*middle, |all| all[at]));
                    if value.is_nan() {
                        continue;
                    }
                    let own = (value, &column.counts[code as usize]);
                    found.1.extend(
                        spread
                            .as_ref()
                            .and_then(|spread| spread.suspect(cell, amounts, own, predicted)),
                    );
                    let is_rare = column.count(code) <= MOST_ALIKE_OUTLIERS;
                    let Some(outliers) = outliers.filter(|own| is_rare && own.has(value)) else {
                        continue;
                    };
                    let scaled = amounts.scaled(value);
                    if (scaled - predicted).abs() < UNEXPLAINED * (scaled - middle).abs() {
                        continue;
                    }
                    found.0.push(match outliers {
                        Outliers::Beyond(..) => Finding::new(cell, OUTLIER, None, Cause::Detached),
                        Outliers::Around(..) => {
                            let at = sorted.position_of(0.5);
                            let cause = Cause::Scattered {
                                agreeing: sorted.rows(at, at + 1),
                                rows: sorted.all_rows(),
                            };
                            Finding::new(
                                cell,
                                OUTLIER,
                                Some(Suggestion::Code(*mode.get_or_insert_with(find_mode))),
                                cause,
                            )
                        }
                    });
                }
                _ => {}
            }
        }
        found
    }
}
