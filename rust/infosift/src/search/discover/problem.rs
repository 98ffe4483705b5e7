//! From a named table to the coded one that a search runs on.

use std::borrow::Cow;

use statrs::function::factorial::ln_binomial;

use super::discovery::{ColumnReport, LeftOut};
use super::options::DiscoverOptions;
use crate::base::{Control, Doubt, Error, Fault, listed, require};
use crate::coding::{
    Bins, Coding, Feature, NamedColumn, NamedTable, OnCopies, Screen, cells, distinct_rows,
};
use crate::score::{Prior, Score};
use crate::table::Table;

/// Each way to code the given columns is a search of its own.
const MOST_GIVEN_CODINGS: usize = 243;
/// Weighted rows are counted one column at a time, so merging pays only if it removes most rows.
const ROWS_WORTH_MERGING: usize = 50_000;
const MERGE_FACTOR: usize = 16;

/// What a [`Table`] borrows.
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct CodedTable {
    pub(super) codings: Vec<Coding>,
    /// For each coding, the position of its column in the named table.
    pub(super) variables: Vec<u32>,
    target: Coding,
    weights: Option<Vec<u64>>,
}

impl CodedTable {
    pub(crate) fn with_table<T>(
        &self,
        job: impl FnOnce(&Table<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let columns: Vec<_> = self.codings.iter().map(Coding::column).collect();
        let table = Table::new(&columns, self.target.column())?.with_variables(&self.variables)?;
        match &self.weights {
            Some(weights) => job(&table.with_weights(weights)?),
            None => job(&table),
        }
    }

    fn merge_equal_rows(&mut self) {
        let rows = self.target.column().rows();
        let is_finest = |at: &usize| self.variables.get(at + 1) != Some(&self.variables[*at]);
        let finest = (0..self.codings.len()).filter(is_finest).map(|at| &self.codings[at]);
        let columns: Vec<_> = finest.chain([&self.target]).map(Coding::column).collect();
        let most = rows / if self.weights.is_some() { 2 } else { MERGE_FACTOR };
        if rows >= ROWS_WORTH_MERGING
            && let Some((firsts, weights)) = distinct_rows(&columns, self.weights.as_deref(), most)
        {
            let codings = self.codings.iter_mut().chain([&mut self.target]);
            codings.for_each(|coding| *coding = coding.take(&firsts));
            self.weights = Some(weights);
        }
    }
}

/// The target and the candidates, coded over the same rows.
pub(super) struct Problem {
    pub(super) coded: CodedTable,
    pub(super) reports: Vec<ColumnReport>,
    pub(super) targets: Vec<(String, Coding)>,
    pub(super) units: Option<Coding>,
    pub(super) repeated_share: Option<f64>,
    /// Positions among the codings.
    pub(super) given: Vec<usize>,
    /// The number of columns that sets are picked from.
    pub(super) choices: usize,
    /// The number of columns of each set that were not picked.
    pub(super) unpicked: usize,
}

impl Problem {
    pub(super) fn new(
        table: &NamedTable<'_>,
        target: &[&str],
        options: &DiscoverOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let is_target = table.marks(target, "target")?;
        let is_given = table.marks(&options.given, "given")?;
        require!(!target.is_empty(), "target must name at least one column");
        require!(is_target.contains(&false), "no candidate column is left beside the target");
        require!(
            !is_target.iter().zip(&is_given).any(|(a, b)| a & b),
            "a column of the target cannot be given too"
        );
        // One set's few columns repeat in any table.
        let on_copies =
            if options.picked_from.is_some() { OnCopies::Ignore } else { OnCopies::Group };
        let Screen { table, mut features, units, doubts, .. } =
            Screen::new(Cow::Borrowed(table), &is_target, on_copies, control)?;
        thin(&mut features, &is_given);

        let report = |(column, feature): (&NamedColumn<'_>, &Feature)| ColumnReport {
            name: column.name.clone(),
            kind: feature.kind,
            levels: feature.codings.iter().map(|coding| coding.levels).collect(),
            resolutions: feature
                .codings
                .iter()
                .filter_map(|c| Some(c.edges.as_ref()?.len() + 1))
                .collect(),
            id_like: feature.id_like,
            left_out: None,
        };
        let mut reports: Vec<_> = table.columns.iter().zip(&features).map(report).collect();
        let (mut targets, mut candidates) = (Vec::new(), Vec::new());
        for (at, feature) in features.iter().enumerate() {
            match is_target[at] {
                true => targets.push((reports[at].name.clone(), feature.codings[0].clone())),
                false => candidates.push(at),
            }
        }
        let classes = cells(targets.iter().map(|(_, coding)| coding.column()));
        let classes = classes.expect("there is a target");
        require!(
            classes.levels > 1,
            "the target {} is constant over the rows in use ({}), so there is nothing to \
             determine; choose one that varies",
            listed(target),
            table.rows()
        );
        set_aside(&table, options, &candidates, &mut reports)?;
        let repeated_share = doubts.into_iter().find_map(|doubt| match doubt {
            Doubt::CopiedRows { share } => Some(share),
            _ => None,
        });

        let (mut codings, mut variables) = (Vec::new(), Vec::new());
        for &at in candidates.iter().filter(|&&at| reports[at].left_out.is_none()) {
            codings.append(&mut features[at].codings);
            variables.resize(codings.len(), at as u32);
        }
        let given = (0..codings.len()).filter(|&at| is_given[variables[at] as usize]).collect();
        let weights = table.counts.clone();
        let mut coded = CodedTable { codings, variables, target: classes, weights };
        if units.is_none() {
            coded.merge_equal_rows();
        }
        let fixed = is_given.iter().filter(|is_given| **is_given).count();
        let (choices, unpicked) =
            options.picked_from.map_or((candidates.len() - fixed, fixed), |all| (all, 0));
        Ok(Self { coded, reports, targets, units, repeated_share, given, choices, unpicked })
    }

    pub(super) fn report(&self, coding: usize) -> &ColumnReport {
        &self.reports[self.coded.variables[coding] as usize]
    }

    /// The log of the number of sets, codings included, that one like this was picked from.
    pub(super) fn selection_cost(&self, set: &[usize]) -> f64 {
        let codings: f64 = set.iter().map(|&at| (self.report(at).levels.len() as f64).ln()).sum();
        ln_binomial(self.choices as u64, (set.len() - self.unpicked) as u64) + codings
    }
}

/// Leaves given columns only their coarsest coding once their combinations are too many.
fn thin(features: &mut [Feature], is_given: &[bool]) {
    let mut combinations = 1_usize;
    for (feature, _) in features.iter_mut().zip(is_given).filter(|(_, is_given)| **is_given) {
        combinations = combinations.saturating_mul(feature.codings.len());
        if combinations > MOST_GIVEN_CODINGS {
            feature.codings.truncate(1);
        }
    }
}

/// Marks the constant candidates, and the IDs unless nothing else varies.
///
/// An ID goes only where an automatic choice would be misled: bins of a row number echo the order
/// in which the table was sorted. Labels go by the marginal prior rather than by whether α is
/// chosen, so that passing α back repeats a result.
fn set_aside(
    table: &NamedTable<'_>,
    options: &DiscoverOptions,
    candidates: &[usize],
    reports: &mut [ColumnReport],
) -> Result<(), Error> {
    let is_given = table.marks(&options.given, "given")?;
    let is_marginal = matches!(options.scoring.at(1.0), Score::Smi { prior: Prior::Marginal, .. });
    let reason = |at: usize| {
        let ColumnReport { levels, resolutions, id_like, .. } = &reports[at];
        let misleads =
            if resolutions.is_empty() { is_marginal } else { table.columns[at].bins == Bins::Auto };
        match levels.last() {
            _ if is_given[at] => None,
            Some(1) => Some(LeftOut::Constant),
            _ => (*id_like && misleads && !table.columns[at].is_kept).then_some(LeftOut::IdLike),
        }
    };
    let reasons: Vec<_> = candidates.iter().map(|&at| reason(at)).collect();
    if reasons.iter().all(|&reason| reason == Some(LeftOut::Constant)) {
        let names = candidates.iter().map(|&at| reports[at].name.clone());
        return Err(Fault::ConstantCandidates(names.collect()).into());
    }
    let any_is_left = reasons.contains(&None);
    for (&at, reason) in candidates.iter().zip(reasons) {
        reports[at].left_out = reason.filter(|&reason| any_is_left || reason == LeftOut::Constant);
    }
    Ok(())
}
