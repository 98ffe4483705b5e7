//! The analytic test of two nodes given others, run once for each question.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::{Mutex, PoisonError};

use super::constants::{LEAST_COMPLETE_ROWS, LEAST_COMPLETE_SHARE};
use super::nodes::Node;
use crate::base::{Control, Doubt, Error, Run};
use crate::coding::{NamedTable, OnCopies, Screen};
use crate::mixed::{Nulls, Outcome, Tester};

pub(crate) trait Independence: Sync {
    /// `None` once the run is over.
    fn test(&self, a: usize, b: usize, given: &[usize]) -> Result<Option<Outcome>, Error>;
}

pub(crate) fn separates(outcome: &Outcome, level: f64) -> bool {
    outcome.is_informative && outcome.pvalue > level
}

/// Adds the first doubt of each new kind from these tests.
pub(crate) fn add_doubts<'o>(doubts: &mut Vec<Doubt>, outcomes: impl Iterator<Item = &'o Outcome>) {
    for doubt in outcomes.flat_map(|outcome| &outcome.doubts) {
        if doubts.iter().all(|known| discriminant(known) != discriminant(doubt)) {
            doubts.push(doubt.clone());
        }
    }
}

pub(crate) struct EdgeTests<'a> {
    pub(crate) nodes: &'a [Node],
    pub(crate) tester: &'a Tester<'a>,
    /// By the columns of the two sides and of the given nodes.
    known: Mutex<HashMap<[Vec<usize>; 3], Outcome>>,
    pub(crate) run: Run<'a>,
}

impl<'a> EdgeTests<'a> {
    pub(crate) fn new(nodes: &'a [Node], tester: &'a Tester<'a>, run: Run<'a>) -> Self {
        Self { nodes, tester, known: Mutex::default(), run }
    }

    /// The work so far. A test counts one, and one more for each given column.
    pub(crate) fn work(&self) -> usize {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.keys().map(|[_, _, given]| 1 + given.len()).sum()
    }

    /// `x` and `y` are columns, and `given` are nodes.
    pub(crate) fn of_columns(
        &self,
        x: &[usize],
        y: &[usize],
        given: &[usize],
    ) -> Result<Option<Outcome>, Error> {
        let mut z = Vec::from_iter(given.iter().flat_map(|&at| &self.nodes[at].columns).copied());
        z.sort_unstable();
        let question = [x.min(y).to_vec(), x.max(y).to_vec(), z];
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = known().get(&question).cloned();
        if answer.is_some() || self.run.is_over() {
            return Ok(answer);
        }
        let outcome = self.run(question.each_ref().map(Vec::as_slice), given)?;
        known().insert(question, outcome.clone());
        Ok(Some(outcome))
    }

    /// Where a given value is missing it holds nothing fixed, so the two sides would look joined
    /// through it. Such rows are therefore left out even if gaps are categories.
    fn run(&self, sets: [&[usize]; 3], given: &[usize]) -> Result<Outcome, Error> {
        let (table, control) = (&self.tester.screen.table, self.run.control);
        let gappy = given.iter().map(|&at| &self.nodes[at]).filter(|node| node.gap.is_some());
        let gappy = Vec::from_iter(gappy);
        if gappy.is_empty() {
            return self.tester.analytic(sets, control);
        }
        let is_complete = |&row: &u32| gappy.iter().all(|n| Some(n.codes[row as usize]) != n.gap);
        let rows = Vec::from_iter((0..table.rows() as u32).filter(is_complete));
        let share = rows.len() as f64 / table.rows() as f64;
        let are_enough = rows.len() >= LEAST_COMPLETE_ROWS && share >= LEAST_COMPLETE_SHARE;
        if gappy[0].skipped.is_some() || !are_enough {
            let mut outcome = self.tester.analytic(sets, control)?;
            // So few rows would explain away any edge.
            outcome.is_informative &= outcome.rows >= LEAST_COMPLETE_ROWS.min(table.rows() / 2);
            return Ok(outcome);
        }
        let columns = sets.concat().into_iter().map(|at| table.columns[at].take(&rows));
        let groups = table.groups.as_ref().map(|groups| groups.take(&rows));
        let (columns, series) = (columns.collect(), table.series);
        let complete = NamedTable { columns, counts: None, weights: None, groups, series };
        let no_target = vec![false; complete.columns.len()];
        let screen =
            Screen::new(Cow::Owned(complete), &no_target, OnCopies::Ignore, &Control::default())?;
        let mut positions = 0..;
        let sets = sets.map(|set| Vec::from_iter(positions.by_ref().take(set.len())));
        Tester::new(screen, Nulls::Category).analytic(sets.each_ref().map(Vec::as_slice), control)
    }
}

impl Independence for EdgeTests<'_> {
    fn test(&self, a: usize, b: usize, given: &[usize]) -> Result<Option<Outcome>, Error> {
        self.run.control.advance(1);
        self.of_columns(&self.nodes[a].columns, &self.nodes[b].columns, given)
    }
}
