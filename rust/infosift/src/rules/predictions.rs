//! Predicts each column from the others with the model of `select`, and weighs its cells by that.
//!
//! The models are fitted on a sample, whose rows are predicted out of fold. They then score the rest.

use rayon::prelude::*;

use super::amounts::Amounts;
use super::arithmetic::sample_rows;
use super::constants::{
    CALM, EXPLAINED_OF_CLASSES, EXPLAINED_OF_NUMBERS, FEWEST_FITTED_ROWS, FITTED_CELLS,
    LEAST_LABELS, MOST_CLASSES, MOST_CORRELATED, MOST_FITTED_ROWS, MOST_NUMBERED_CLASSES,
    MOST_PREDICTORS, MOST_UNORDERED, OUTER,
};
use super::detached::Outliers;
use super::findings::{Cause, Finding, Repair};
use super::inspection::Inspection;
use super::labels::Flips;
use super::measurements::Measurements;
use super::scales::{Discordant, discordant, misscaled};
use super::table::{MISSING, WorkingColumn};
use crate::base::{Error, Run};
use crate::coding::{Kind, NamedColumn, NamedTable, Screen};
use crate::math::linalg::{dot, remove_span, unit_length};
use crate::select::{OutOfFold, Predicted, out_of_fold, screened_for_models};

/// Rows are scored in blocks of this many, so that memory does not grow with the table.
const BLOCK_ROWS: usize = 8192;

/// Wrong numbers and wrong class labels. `known` wrong numbers were found before.
pub(super) fn by_prediction(
    inspection: &Inspection<'_>,
    known: f64,
) -> Result<Vec<Finding>, Error> {
    let (table, run) = (&inspection.table, inspection.run);
    let rows = table[0].codes.len();
    let size = (FITTED_CELLS / table.len()).clamp(FEWEST_FITTED_ROWS, MOST_FITTED_ROWS);
    let sample = &sample_rows(rows, size);
    let modelled: &Vec<_> = &table.par_iter().map(|one| ModelColumn::new(one, sample)).collect();
    let sampled = NamedTable::new(modelled.iter().map(|one| one.named(&one.sampled)).collect())?;
    let screen = screened_for_models(&sampled, run.control)?;
    let label_cells = rows * modelled.iter().filter(|one| one.may_be_labels()).count();
    let models = Models { modelled, sample, screen, label_cells, run };

    run.control.begin("predicting each column", Some(table.len()));
    let weighed = modelled.par_iter().map(|target| {
        run.control.advance(1);
        if run.is_over() { Ok(Weighed::default()) } else { models.weigh(target) }
    });
    let (mut findings, mut discordant, mut related) = (Vec::new(), Vec::new(), Vec::new());
    for (own, column) in weighed.collect::<Result<Vec<_>, _>>()?.into_iter().zip(table) {
        findings.extend(own.findings);
        discordant.extend(own.discordant.map(|all| (column.present as f64, all)));
        related.push(own.predictors);
    }
    findings.extend(misscaled(discordant, known));
    findings.iter_mut().for_each(|finding| finding.related.clone_from(&related[finding.column]));
    Ok(findings)
}

/// What a model makes of a column.
#[derive(Default)]
struct Weighed {
    predictors: Vec<usize>,
    findings: Vec<Finding>,
    /// These are judged with those of all other columns. `None` unless its numbers spread.
    discordant: Option<Vec<Discordant>>,
}

/// What the models of all columns share.
struct Models<'a> {
    modelled: &'a [ModelColumn<'a>],
    /// The rows on which they are fitted, rising.
    sample: &'a [u32],
    /// The columns in those rows, coded.
    screen: Screen<'a>,
    /// The table has so many cells in columns of labels.
    label_cells: usize,
    run: Run<'a>,
}

impl Models<'_> {
    fn weigh(&self, target: &ModelColumn<'_>) -> Result<Weighed, Error> {
        let Some(numbers) = &target.numbers else { return self.weigh_labels(target) };
        let varies = !numbers.amounts.are_times && numbers.quantile(0.2) < numbers.quantile(0.8);
        if !varies && target.outliers.is_none() {
            return Ok(Weighed::default());
        }
        let (predictors, predicted) = match &self.fit(target, EXPLAINED_OF_NUMBERS) {
            Some(fit @ OutOfFold { predicted: Predicted::Numbers(means), .. }) => {
                (fit.columns.clone(), self.each_row(fit, means, |_, mean| Some(mean[0]))?)
            }
            _ => (Vec::new(), vec![numbers.quantile(0.5); numbers.column.codes.len()]),
        };
        if self.run.is_over() {
            return Ok(Weighed::default());
        }
        let findings = target.outliers.map_or(Vec::new(), |own| own.findings(numbers, &predicted));
        let discordant = discordant(numbers, &predicted, self.sample);
        Ok(Weighed { predictors, findings, discordant })
    }

    fn weigh_labels(&self, target: &ModelColumn<'_>) -> Result<Weighed, Error> {
        let fit = target.may_be_labels().then(|| self.fit(target, EXPLAINED_OF_CLASSES)).flatten();
        let Some(fit @ OutOfFold { predicted: Predicted::Classes(chances), .. }) = &fit else {
            return Ok(Weighed::default());
        };
        // The model's classes are the cells in the sample, rising. Each comes with its first row.
        let (column, sampled) = (target.column, &target.sampled);
        let mut classes = Vec::from_iter(sampled.iter().copied().zip(self.sample));
        classes.retain(|class| !class.0.is_nan());
        classes.sort_by(|a, b| a.0.total_cmp(&b.0));
        classes.dedup_by_key(|class| class.0);
        let class = |cell: f64| classes.iter().position(|class| class.0 == cell);
        let width = classes.len();
        let all =
            Vec::from_iter((0..sampled.len() * width).map(|at| chances.of(at / width, at % width)));
        let rows = sampled.iter().zip(all.chunks(width));
        let rows = Vec::from_iter(rows.filter_map(|(&cell, all)| Some((class(cell)?, all))));
        let Some(flips) = Flips::of(&rows, self.label_cells) else { return Ok(Weighed::default()) };

        let findings = self.each_row(fit, &all, |row, all| {
            let (other, probability) = flips.original(class(target.cell(row))?, all)?;
            let repair = Repair::AsInRow(column.row_of(column.given[*classes[other].1 as usize]));
            let cause = Cause::Label { chance: all[other] };
            Some(Finding::new((row, column.position), probability, Some(repair), cause))
        })?;
        Ok(Weighed { predictors: fit.columns.clone(), findings, discordant: None })
    }

    /// A model that explains at least this share.
    fn fit(&self, target: &ModelColumn<'_>, least: f64) -> Option<OutOfFold> {
        let near = self.predictors(target)?;
        let fit = out_of_fold(&self.screen, target.column.position, &near, least, self.run)?;
        // One column of labels that predicts another is a rule, and has been judged as one.
        let is_rule = matches!(fit.columns[..], [only] if self.modelled[only].numbers.is_none());
        (target.numbers.is_some() || !is_rule).then_some(fit)
    }

    /// The columns beside the target. Of those that have scores, a numeric target keeps only the
    /// most correlated. `None` if they show that no cell stands out, and so a model would not pay.
    fn predictors(&self, target: &ModelColumn<'_>) -> Option<Vec<usize>> {
        let (all, cells) = (self.modelled, &target.sampled);
        let (at, last) = (target.column.position, all.len().saturating_sub(MOST_PREDICTORS));
        let near =
            (at.saturating_sub(MOST_PREDICTORS / 2).min(last)..all.len()).take(MOST_PREDICTORS);
        let (mut kept, mut correlated) = (Vec::new(), Vec::new());
        let own = target.scores.as_ref().filter(|_| target.numbers.is_some());
        for other in near.filter(|&other| other != at) {
            match own.zip(all[other].scores.as_ref()) {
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

    /// What `weigh` finds in each row that there is time for, given its prediction: a number, or
    /// the probability of each class. Those `of_sample` were made out of fold.
    fn each_row<T: Send>(
        &self,
        fit: &OutOfFold,
        of_sample: &[f64],
        weigh: impl Fn(usize, &[f64]) -> Option<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        let rows = Vec::from_iter(0..self.modelled[0].column.codes.len() as u32);
        let width = of_sample.len() / self.sample.len();
        let blocks = rows.par_chunks(BLOCK_ROWS).filter(|_| !self.run.is_over()).map(|rows| {
            let used = fit.columns.iter().map(|&at| &self.modelled[at]);
            let cells = Vec::from_iter(used.clone().map(|one| one.cells(rows)));
            let named = used.zip(&cells).map(|(one, cells)| one.named(cells));
            let predicted = fit.model.predict(&NamedTable::new(named.collect())?)?;
            // A model gives a last class, of no chance, if the column has gaps.
            let all = predicted.chunks(predicted.len() / rows.len()).map(|own| &own[..width]);
            let mut all = Vec::from_iter(all);
            for (row, own) in self.sample.iter().zip(of_sample.chunks(width)) {
                if (rows[0]..=rows[rows.len() - 1]).contains(row) {
                    all[(row - rows[0]) as usize] = own;
                }
            }
            let found = rows.iter().zip(all).filter_map(|(&row, own)| weigh(row as usize, own));
            Ok(Vec::from_iter(found))
        });
        Ok(blocks.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
    }
}

/// With zero for a missing cell.
fn centred(cells: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let present = cells.clone().filter(|cell| !cell.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |a, cell| (a.0 + cell, a.1 + 1.0));
    cells.map(|cell| if cell.is_nan() { 0.0 } else { cell - sum / count }).collect()
}

/// A column as the models see it.
struct ModelColumn<'a> {
    column: &'a WorkingColumn<'a>,
    amounts: Option<&'a Amounts>,
    /// `None` for labels, and for a few whole numbers, which may be classes.
    numbers: Option<Measurements<'a>>,
    outliers: Option<Outliers>,
    /// Its cells in the sample.
    sampled: Vec<f64>,
    /// Those without their tails, centred and of unit length. `None` for three classes or more.
    scores: Option<Vec<f64>>,
}

impl<'a> ModelColumn<'a> {
    fn new(column: &'a WorkingColumn<'a>, sample: &[u32]) -> Self {
        let numbers = Measurements::of(column);
        let amounts = numbers.as_ref().map(|numbers| numbers.amounts);
        let outliers = numbers.as_ref().and_then(Outliers::of);
        let numbers = numbers.filter(|Measurements { amounts, .. }| {
            let values = &amounts.distribution.values;
            let are_few =
                values.len() <= MOST_NUMBERED_CLASSES && values.iter().all(|v| v.fract() == 0.0);
            !are_few || outliers.is_some() || amounts.are_times
        });
        let bulk = match &numbers {
            Some(numbers) => Some((numbers.quantile(OUTER), numbers.quantile(1.0 - OUTER))),
            None => (column.levels() <= 2).then_some((f64::MIN, f64::MAX)),
        };
        let own = Self { column, amounts, numbers, outliers, sampled: Vec::new(), scores: None };
        let sampled = own.cells(sample);
        let clamped = bulk.map(|(low, high)| sampled.iter().map(move |cell| cell.clamp(low, high)));
        Self { scores: clamped.map(centred).and_then(unit_length), sampled, ..own }
    }

    fn named<'c>(&self, cells: &'c [f64]) -> NamedColumn<'c> {
        let kind = match (&self.numbers, self.amounts) {
            (Some(_), _) => Kind::Numeric,
            (_, Some(_)) if self.column.levels() > MOST_UNORDERED => Kind::Ordinal,
            _ => Kind::Categorical,
        };
        NamedColumn::numbers(&self.column.raw.name, cells).with_kind(kind)
    }

    fn may_be_labels(&self) -> bool {
        let classes = || self.column.counts.iter().filter(|&&rows| rows > 0).count();
        self.numbers.is_none()
            && (2..=MOST_CLASSES).contains(&classes())
            && self.column.present >= LEAST_LABELS
    }

    /// NaN for a missing one. A class that a rule blamed still counts, as it shows how many labels
    /// were flipped.
    fn cell(&self, row: usize) -> f64 {
        let code = self.column.given[row];
        match (&self.numbers, self.amounts) {
            (Some(numbers), _) => numbers.scaled_in(row),
            _ if code == MISSING || self.column.count(code) == 0 => f64::NAN,
            (_, Some(amounts)) => amounts.of_code(code),
            _ => code.into(),
        }
    }

    fn cells(&self, rows: &[u32]) -> Vec<f64> {
        rows.iter().map(|&row| self.cell(row as usize)).collect()
    }
}
