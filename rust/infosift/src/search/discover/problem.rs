//! From a named table to the coded one that a search runs on, and the evidence of its sets.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::time::Duration;

use rayon::prelude::*;
use statrs::function::factorial::ln_binomial;

use super::coded::CodedTable;
use super::options::{DiscoverOptions, Scoring};
use crate::base::{Control, Error, Fault, Run, listed, require};
use crate::coding::{Coding, NamedTable, OnCopies, Screen, Unusable, cells};
use crate::score::Score;
use crate::search::assess::{Assessment, assess};
use crate::search::constants::{MOST_GIVEN_CODINGS, SLIGHT_INFLATION};
use crate::search::units::{Observations, as_counts};
use crate::table::Table;

/// What the results cost per row and set, and per set, kept back from the time limit.
const ASSESS_SECONDS: f64 = 2e-9;
const LIST_SECONDS: f64 = 3e-5;

/// A call's screened table, with the part that each column plays.
pub(crate) struct Roles<'a> {
    pub(super) options: DiscoverOptions,
    pub(super) run: Run<'a>,
    pub(super) screen: Screen<'a>,
    /// Positions in the table.
    pub(super) targets: Vec<usize>,
    pub(super) is_given: Vec<bool>,
    /// For each column, why it is not searched, if it is a candidate that is not.
    pub(super) left_out: Vec<Option<Unusable>>,
    /// The number of columns that sets are picked from.
    choices: usize,
    /// The number of columns of each set that were not picked.
    pub(super) unpicked: usize,
    /// Each column's with the target, once it is needed.
    inflations: Vec<OnceLock<f64>>,
}

impl<'a> Roles<'a> {
    pub(crate) fn new(
        table: &'a NamedTable<'a>,
        target: &[&str],
        options: DiscoverOptions,
        control: &'a Control,
    ) -> Result<Self, Error> {
        let run = Run::new(control, options.time_limit);
        let is_target = table.marks(target, "target")?;
        let is_given = table.marks(&options.given, "given")?;
        require!(!target.is_empty(), "target must name at least one column");
        require!(is_target.contains(&false), "no candidate column is left beside the target");
        require!(
            !is_target.iter().zip(&is_given).any(|(a, b)| a & b),
            "a column of the target cannot be given too"
        );
        let on_copies = options.picked_from.map_or(OnCopies::Group, |_| OnCopies::GroupIfNumeric);
        let mut screen = Screen::new(Cow::Borrowed(table), &is_target, on_copies, control)?;
        let (targets, candidates): (Vec<_>, Vec<_>) =
            (0..is_target.len()).partition(|&at| is_target[at]);
        require!(
            targets.iter().any(|&at| screen.features[at].codings[0].levels > 1),
            "the target {} is constant over the rows in use ({}), so there is nothing to \
             determine; choose one that varies",
            listed(target),
            screen.table.rows()
        );
        let unusable = |at: usize| screen.unusable(at).filter(|_| !is_target[at] && !is_given[at]);
        let left_out = Vec::from_iter((0..is_target.len()).map(unusable));
        if candidates.iter().all(|&at| left_out[at].is_some()) {
            let names = candidates.iter().map(|&at| table.columns[at].name.clone());
            return Err(Fault::ConstantCandidates(names.collect()).into());
        }
        if let Scoring::AutoAlpha(_) = options.scoring {
            let (table, features) = (&*screen.table, screen.features.par_iter_mut().enumerate());
            features.for_each(|(at, feature)| feature.offer_bins(table, at, is_target[at]));
        }
        let fixed = is_given.iter().filter(|is_given| **is_given).count();
        let (choices, unpicked) =
            options.picked_from.map_or((candidates.len() - fixed, fixed), |all| (all, 0));
        require!(choices + unpicked >= candidates.len(), "picked_from must count every candidate");
        let inflations = vec![OnceLock::new(); is_target.len()];
        Ok(Self {
            options,
            run,
            screen,
            targets,
            is_given,
            left_out,
            choices,
            unpicked,
            inflations,
        })
    }

    pub(super) fn name(&self, column: usize) -> String {
        self.screen.table.columns[column].name.clone()
    }

    pub(super) fn inflation(&self, column: usize) -> f64 {
        let each =
            self.targets.iter().map(|&target| self.screen.inflation_with_target(target, column));
        *self.inflations[column].get_or_init(|| each.fold(1.0, f64::max))
    }
}

/// How a target of ordinal columns is coded. Any other has one coding.
#[derive(Clone, Copy)]
pub(super) enum Classes {
    Labels,
    Bins,
}

/// The target and the candidates, coded over the same rows.
pub(crate) struct Problem<'a> {
    pub(super) roles: &'a Roles<'a>,
    pub(super) targets: Vec<&'a Coding>,
    pub(super) coded: CodedTable<'a>,
    /// What the search runs on, if that is not every row as it is.
    condensed: Option<CodedTable<'a>>,
    /// The count that stands for one row in the search.
    pub(super) counts_per_row: f64,
    /// Positions among the codings.
    pub(super) given: Vec<usize>,
    has_weights: bool,
    observations: OnceLock<Observations>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(roles: &'a Roles<'a>, classes: Classes) -> Self {
        let Screen { table, features, .. } = &roles.screen;
        let targets = Vec::from_iter(roles.targets.iter().map(|&at| match classes {
            Classes::Labels => features[at].finest(),
            Classes::Bins => &features[at].codings[0],
        }));
        let target = cells(targets.iter().map(|coding| coding.column())).expect("it was checked");

        let (mut codings, mut variables, mut combinations) = (Vec::new(), Vec::new(), 1_usize);
        let is_searched = |at: &usize| roles.left_out[*at].is_none() && !roles.targets.contains(at);
        for at in (0..features.len()).filter(is_searched) {
            let mut offered = &features[at].codings[..];
            if roles.is_given[at] {
                combinations = combinations.saturating_mul(offered.len());
                offered = if combinations > MOST_GIVEN_CODINGS { &offered[..1] } else { offered };
            }
            codings.extend(offered.iter().map(Cow::Borrowed));
            variables.resize(codings.len(), at as u32);
        }
        let is_given = |at: &usize| roles.is_given[variables[*at] as usize];
        let given = (0..codings.len()).filter(is_given).collect();

        let weights = table.effective_weights().filter(|all| all.iter().any(|&w| w != all[0]));
        let (counts, mut counts_per_row) = match weights.as_deref().map(as_counts) {
            Some((counts, counts_per_row)) => (Some(counts), counts_per_row),
            None => (table.counts.clone(), 1.0),
        };
        let coded = CodedTable { codings, variables, target, counts, cache: Default::default() };
        let condensed = match roles.options.scoring.at(1.0) {
            Score::Rfi | Score::Chi2 { .. } | Score::Mdl if weights.is_some() => {
                coded.in_whole_rows(std::mem::replace(&mut counts_per_row, 1.0))
            }
            _ => coded.merged(),
        };
        let (has_weights, observations) = (weights.is_some(), OnceLock::new());
        Self { roles, targets, coded, condensed, counts_per_row, given, has_weights, observations }
    }

    pub(super) fn searched(&self) -> &CodedTable<'a> {
        self.condensed.as_ref().unwrap_or(&self.coded)
    }

    /// The share of the time left that a search may take.
    pub(super) fn time_to_search(&self) -> Option<Duration> {
        let (left, k) = (self.roles.run.time_left()?, self.roles.options.k as f64);
        let rows = self.searched().target.column().rows();
        let rows_each = rows as f64 / rayon::current_num_threads() as f64;
        let results = Duration::try_from_secs_f64(k * (ASSESS_SECONDS * rows_each + LIST_SECONDS));
        Some(left.saturating_sub(results.unwrap_or(left)).max(left / 2))
    }

    /// The position in the named table of the column that has this coding.
    pub(super) fn column(&self, coding: usize) -> usize {
        self.coded.variables[coding] as usize
    }

    /// The codings of a column that are searched.
    pub(super) fn offered(&self, column: usize) -> &[Cow<'a, Coding>] {
        let place = |end: usize| self.coded.variables.partition_point(|&at| (at as usize) < end);
        &self.coded.codings[place(column)..place(column + 1)]
    }

    /// As [`assess`] on the searched `table`, with the rows counted for what they are worth, and
    /// the log of the number of sets that each was picked from taken off its Bayes factor.
    ///
    /// The choice of α, which is what passes `alphas`, has no use for the share explained.
    pub(super) fn assess(
        &self,
        table: &Table<'_>,
        sets: &[Vec<usize>],
        alphas: &[f64],
    ) -> Result<Vec<Assessment>, Error> {
        let Roles { screen, choices, unpicked, run, .. } = self.roles;
        let (units, counts) = (screen.units.as_ref(), self.coded.counts.as_deref());
        let observations =
            || Observations::new(&self.coded.target, units, counts, self.has_weights);
        let mut assessed = assess(table, sets, alphas, run.control)?;
        assessed.par_iter_mut().zip(sets).try_for_each(|(one, set)| {
            run.control.check()?;
            let columns = || set.iter().map(|&at| self.column(at));
            // A set is trusted no more than its slowest column.
            let inflation_of = |&at: &usize| self.roles.inflation(self.column(at));
            let (slow, plain): (Vec<_>, Vec<_>) =
                set.iter().partition(|at| inflation_of(at) > SLIGHT_INFLATION);
            let inflation = slow.iter().map(inflation_of).fold(1.0, f64::max);
            if inflation > 1.0 || units.is_some() || self.has_weights {
                let observations = self.observations.get_or_init(observations);
                (one.log_bayes_factor, one.explained) =
                    observations.assess(&self.coded.cells(set), inflation, alphas.is_empty());
                // But it tells no less than its other columns do.
                if !slow.is_empty() && plain.len() > *unpicked {
                    let (odds, _) = observations.assess(&self.coded.cells(&plain), 1.0, false);
                    one.log_bayes_factor = one.log_bayes_factor.max(odds);
                }
            }
            let codings: f64 = columns().map(|at| (self.offered(at).len() as f64).ln()).sum();
            one.log_bayes_factor -=
                ln_binomial(*choices as u64, (set.len() - unpicked) as u64) + codings;
            Ok::<_, Error>(())
        })?;
        Ok(assessed)
    }
}
