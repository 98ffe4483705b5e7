//! Predicts each column from the others with the model of `select`, and weighs its cells by that.
//!
//! The models are fitted on a sample, whose rows are predicted out of fold. They then score the rest.

use std::borrow::Cow;
use std::iter::repeat;

use rayon::prelude::*;

use super::amounts::{Amounts, Reexpression};
use super::arithmetic::sample_rows;
use super::constants::{
    CALM, EXPLAINED_OF_CLASSES, EXPLAINED_OF_NUMBERS, FEWEST_FITTED_ROWS, FITTED_CELLS,
    LEAST_LABELS, MOST_ALIKE_OUTLIERS, MOST_CLASSES, MOST_CORRELATED, MOST_FITTED_ROWS,
    MOST_NUMBERED_CLASSES, MOST_PREDICTORS, MOST_UNORDERED, OUTER, OUTLIER, UNEXPLAINED,
};
use super::detached::Outliers;
use super::findings::{Cause, Finding, Suggestion};
use super::labels::Flips;
use super::scales::{Discordant, Spread, misscaled};
use super::table::{MISSING, WorkingColumn};
use crate::base::{Error, Run};
use crate::coding::{Kind, NamedColumn, NamedTable, Screen};
use crate::math::linalg::{dot, remove_span, unit_length};
use crate::select::{OutOfFold, Predicted, out_of_fold, screened_for_models};

/// Rows are scored in blocks of this many, so that memory does not grow with the table.
const BLOCK_ROWS: usize = 8192;

/// Wrong numbers and wrong class labels. `known` wrong numbers were found before.
pub(super) fn by_prediction(
    table: &[WorkingColumn<'_>],
    known: f64,
    run: Run<'_>,
) -> Result<Vec<Finding>, Error> {
    let variates: &Vec<_> = &table.par_iter().map(Variate::new).collect();
    let rows = table[0].codes.len();
    let size = (FITTED_CELLS / table.len()).clamp(FEWEST_FITTED_ROWS, MOST_FITTED_ROWS);
    let sample = sample_rows(rows, size);
    let mut sampled = sample.iter().peekable();
    let others = (0..rows as u32).filter(|row| sampled.next_if_eq(&row).is_none()).collect();
    let cells = Vec::from_iter(variates.iter().map(|variate| variate.cells(&sample)));
    let screen = screened_for_models(&named(variates, &cells)?, run.control)?;
    let scores = variates.iter().zip(&cells).map(|(one, cells)| one.scores(cells)).collect();
    let of_labels = rows * variates.iter().filter(|variate| variate.may_be_labels()).count();
    let models = Models { variates, sample, others, cells: &cells, screen, scores, run };

    run.control.begin("predicting each column", Some(table.len()));
    let weighed = variates.par_iter().filter(|_| !run.is_over()).map(|target| {
        run.control.advance(1);
        match &target.numbers {
            Some(numbers) => models.weigh_numbers(target, numbers),
            None => models.weigh_labels(target, of_labels),
        }
    });
    let (mut findings, mut discordant) = (Vec::new(), Vec::new());
    let mut related = vec![Vec::new(); table.len()];
    for own in weighed.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        findings.extend(own.findings);
        discordant.extend(own.discordant.map(|all| (table[own.column].present as f64, all)));
        related[own.column] = own.predictors;
    }
    findings.extend(misscaled(discordant, known));
    findings.iter_mut().for_each(|finding| finding.related.clone_from(&related[finding.column]));
    Ok(findings)
}

/// What a model makes of a column.
struct Weighed {
    column: usize,
    predictors: Vec<usize>,
    findings: Vec<Finding>,
    /// These are judged with those of all other columns. `None` unless its numbers spread.
    discordant: Option<Vec<Discordant>>,
}

/// What the models of all columns share.
struct Models<'a> {
    variates: &'a [Variate<'a>],
    /// The rows on which they are fitted, and the rest.
    sample: Vec<u32>,
    others: Vec<u32>,
    /// Each column in the sample: as it is, coded, and as its [`Variate::scores`].
    cells: &'a [Vec<f64>],
    screen: Screen<'a>,
    scores: Vec<Option<Vec<f64>>>,
    run: Run<'a>,
}

impl Models<'_> {
    /// `None` if no cell of the column could be found wrong.
    fn weigh_numbers(
        &self,
        target: &Variate<'_>,
        &Measurements { amounts, scale, outliers }: &Measurements<'_>,
    ) -> Result<Option<Weighed>, Error> {
        let (column, sorted) = (target.column, &amounts.distribution);
        if outliers.is_none() && (amounts.are_times || sorted.quantile(0.2) == sorted.quantile(0.8))
        {
            return Ok(None);
        }
        let fit = self.fit(target, EXPLAINED_OF_NUMBERS);
        let means = match &fit {
            Some(OutOfFold { predicted: Predicted::Numbers(means), .. }) => &means[..],
            _ => &[],
        };
        // Without a model, each row's prediction is the median.
        let middle = scale.scaled(sorted.quantile(0.5));
        let values = self.sample.iter().map(|&row| amounts.of_code(column.codes[row as usize]));
        let pairs = values.zip(means.iter().copied().chain(repeat(middle)));
        let pairs = Vec::from_iter(pairs.filter(|pair| !pair.0.is_nan()));
        let spread = Spread::of(scale, sorted, &pairs).filter(|_| !amounts.are_times);
        let outlier = outliers.map(|outliers| (outliers, outliers.account(column, sorted)));

        let found = self.each_row(fit.as_ref(), means, |row, predicted| {
            let (cell, code) = ((row, column.position), column.codes[row]);
            let (scaled, predicted) = (target.cell(code), *predicted.first().unwrap_or(&middle));
            let discordant = spread.as_ref().filter(|spread| spread.is_far(scaled, predicted));
            let own = || (amounts.of_code(code), column.count(code));
            let discordant = discordant.and_then(|spread| spread.weigh(cell, own(), predicted));
            let outlier = outlier.as_ref().filter(|(outliers, _)| {
                (scaled - predicted).abs() >= UNEXPLAINED * (scaled - middle).abs()
                    && outliers.has(own().0)
                    && own().1 <= MOST_ALIKE_OUTLIERS
            });
            let outlier = outlier.map(|(_, account)| (cell, account));
            (discordant.is_some() || outlier.is_some()).then_some((discordant, outlier))
        })?;
        let findings = found.iter().filter_map(|one| one.1).map(|(cell, (suggestion, cause))| {
            Finding::new(cell, OUTLIER, suggestion.clone(), *cause)
        });
        Ok(Some(Weighed {
            column: column.position,
            predictors: fit.map_or(Vec::new(), |fit| fit.columns),
            findings: findings.collect(),
            discordant: spread.map(|_| found.into_iter().filter_map(|one| one.0).collect()),
        }))
    }

    /// The same for labels, of which the table has so many `cells`.
    fn weigh_labels(&self, target: &Variate<'_>, cells: usize) -> Result<Option<Weighed>, Error> {
        let fit = target.may_be_labels().then(|| self.fit(target, EXPLAINED_OF_CLASSES)).flatten();
        let Some(fit @ OutOfFold { predicted: Predicted::Classes(chances), .. }) = &fit else {
            return Ok(None);
        };
        // The model's classes are the cells in the sample, rising. Each goes by its first code.
        let mut codes = Vec::from_iter(self.sample.iter().map(|&row| target.code(row as usize)));
        codes.retain(|&code| !target.cell(code).is_nan());
        codes.sort_by(|&a, &b| target.cell(a).total_cmp(&target.cell(b)));
        codes.dedup_by_key(|code| target.cell(*code));
        let (column, width) = (target.column.position, codes.len());
        let class = |own: f64| codes.iter().position(|&code| target.cell(code) == own);
        let all = (0..self.sample.len() * width).map(|at| chances.of(at / width, at % width));
        let all = Vec::from_iter(all);
        let rows = self.cells[column].iter().zip(all.chunks(width));
        let rows = Vec::from_iter(rows.filter_map(|(&own, all)| Some((class(own)?, all))));
        let Some(flips) = Flips::of(&rows, cells) else { return Ok(None) };

        let findings = self.each_row(Some(fit), &all, |row, all| {
            // A model gives a last class, of no chance, if the column has gaps.
            let (own, all) = (class(target.cell(target.code(row)))?, &all[..width]);
            let (other, probability) = flips.original(own, all)?;
            let (repair, cause) =
                (Suggestion::Code(codes[other]), Cause::Label { chance: all[other] });
            Some(Finding::new((row, column), probability, Some(repair), cause))
        })?;
        Ok(Some(Weighed { column, predictors: fit.columns.clone(), findings, discordant: None }))
    }

    /// A model that explains at least this share.
    fn fit(&self, target: &Variate<'_>, least: f64) -> Option<OutOfFold> {
        let position = target.column.position;
        let near = predictors(&self.scores, target, &self.cells[position])?;
        let fit = out_of_fold(&self.screen, position, &near, least, self.run)?;
        // One column of labels that predicts another is a rule, and has been judged as one.
        let is_rule = matches!(fit.columns[..], [only] if self.variates[only].numbers.is_none());
        (target.numbers.is_some() || !is_rule).then_some(fit)
    }

    /// What `weigh` finds in each row, given its prediction: a number, the probability of each
    /// class, or nothing without a model. Those `of_sample` were made out of fold.
    fn each_row<T: Send>(
        &self,
        fit: Option<&OutOfFold>,
        of_sample: &[f64],
        weigh: impl Fn(usize, &[f64]) -> Option<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        let of_rows = |rows: &[u32], predicted: &[f64]| {
            let width = predicted.len() / rows.len();
            let of_row = |(at, &row)| weigh(row as usize, &predicted[at * width..][..width]);
            Vec::from_iter(rows.iter().enumerate().filter_map(of_row))
        };
        let blocks =
            self.others.par_chunks(BLOCK_ROWS).filter(|_| !self.run.is_over()).map(|rows| {
                let Some(fit) = fit else { return Ok(of_rows(rows, &[])) };
                let used = fit.columns.iter().map(|&at| &self.variates[at]);
                let cells = Vec::from_iter(used.clone().map(|variate| variate.cells(rows)));
                Ok(of_rows(rows, &fit.model.predict(&named(used, &cells)?)?))
            });
        let blocks = blocks.collect::<Result<Vec<_>, Error>>()?;
        Ok(of_rows(&self.sample, of_sample)
            .into_iter()
            .chain(blocks.into_iter().flatten())
            .collect())
    }
}

/// The columns beside the target. Of those that have scores, a numeric target keeps only the most
/// correlated. `None` if they show that none of its `cells` stands out, and so a model would not pay.
fn predictors(
    scores: &[Option<Vec<f64>>],
    target: &Variate<'_>,
    cells: &[f64],
) -> Option<Vec<usize>> {
    let (at, last) = (target.column.position, scores.len().saturating_sub(MOST_PREDICTORS));
    let near =
        (at.saturating_sub(MOST_PREDICTORS / 2).min(last)..scores.len()).take(MOST_PREDICTORS);
    let (mut kept, mut correlated) = (Vec::new(), Vec::new());
    for other in near.filter(|&other| other != at) {
        match scores[at].as_ref().zip(scores[other].as_ref()).filter(|_| target.numbers.is_some()) {
            Some((own, theirs)) => correlated.push((dot(own, theirs), theirs, other)),
            None => kept.push(other),
        }
    }
    correlated.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    correlated.truncate(MOST_CORRELATED);
    let sees_all = kept.is_empty() && cells.len() == target.column.codes.len();
    if sees_all && target.numbers.as_ref().is_none_or(|own| own.outliers.is_none()) {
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
struct Variate<'a> {
    column: &'a WorkingColumn<'a>,
    /// The cell of each code. NaN for one that counts as missing.
    values: Cow<'a, [f64]>,
    kind: Kind,
    /// `None` for labels, and for a few whole numbers, which may be classes.
    numbers: Option<Measurements<'a>>,
}

struct Measurements<'a> {
    amounts: &'a Amounts,
    scale: Reexpression,
    outliers: Option<Outliers>,
}

impl<'a> Variate<'a> {
    fn new(column: &'a WorkingColumn<'a>) -> Self {
        let amounts = column.amounts.as_ref().filter(|own| own.distribution.all_rows() > 0);
        let Some(amounts) = amounts else {
            let values = (0..column.levels()).map(|code| code as f64).collect();
            return Self { column, values, kind: Kind::Categorical, numbers: None };
        };
        let (sorted, scale) = (&amounts.distribution, Reexpression::of(amounts));
        let (mut values, outliers) = (Cow::from(&amounts.values), Outliers::of(sorted, scale));
        let are_few = sorted.values.len() <= MOST_NUMBERED_CLASSES
            && sorted.values.iter().all(|value| value.fract() == 0.0);
        if are_few && outliers.is_none() && !amounts.are_times {
            let kind =
                if column.levels() > MOST_UNORDERED { Kind::Ordinal } else { Kind::Categorical };
            return Self { column, values, kind, numbers: None };
        }
        if scale.0.is_some() {
            values = values.iter().map(|&value| scale.scaled(value)).collect();
        }
        let numbers = Some(Measurements { amounts, scale, outliers });
        Self { column, values, kind: Kind::Numeric, numbers }
    }

    fn may_be_labels(&self) -> bool {
        let classes = || self.column.counts.iter().filter(|&&rows| rows > 0).count();
        self.numbers.is_none()
            && (2..=MOST_CLASSES).contains(&classes())
            && self.column.present >= LEAST_LABELS
    }

    /// A class that a rule blamed still counts, as it shows how many labels were flipped.
    fn code(&self, row: usize) -> u32 {
        let given = self.column.given[row];
        let is_class = self.numbers.is_none() && given != MISSING && self.column.count(given) > 0;
        if is_class { given } else { self.column.codes[row] }
    }

    /// NaN for a missing one.
    fn cell(&self, code: u32) -> f64 {
        self.values.get(code as usize).copied().unwrap_or(f64::NAN)
    }

    fn cells(&self, rows: &[u32]) -> Vec<f64> {
        rows.iter().map(|&row| self.cell(self.code(row as usize))).collect()
    }

    /// Its cells without their tails, centred and of unit length. `None` for three classes or more.
    fn scores(&self, cells: &[f64]) -> Option<Vec<f64>> {
        let [low, high] = match &self.numbers {
            Some(Measurements { amounts, scale, .. }) => {
                [OUTER, 1.0 - OUTER].map(|share| scale.scaled(amounts.distribution.quantile(share)))
            }
            None => (self.column.levels() <= 2).then_some([f64::MIN, f64::MAX])?,
        };
        unit_length(centred(cells.iter().map(|cell| cell.clamp(low, high))))
    }
}

fn named<'a, 'v>(
    variates: impl IntoIterator<Item = &'v Variate<'v>>,
    cells: &'a [Vec<f64>],
) -> Result<NamedTable<'a>, Error> {
    let column = |(variate, cells): (&Variate<'_>, &'a Vec<f64>)| {
        NamedColumn::numbers(&variate.column.raw.name, cells).with_kind(variate.kind)
    };
    NamedTable::new(variates.into_iter().zip(cells).map(column).collect())
}
