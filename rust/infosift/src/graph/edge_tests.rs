//! The analytic test of two nodes given others, run once for each question.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::{Mutex, PoisonError};

use rand::seq::index;

use super::constants::{LEAST_COMPLETE_ROWS, LEAST_COMPLETE_SHARE, PILOT_LEVEL, PILOT_ROWS};
use super::nodes::Node;
use crate::base::{Control, Doubt, Error, Run, Stream};
use crate::coding::{Kind, NamedTable, OnCopies, Screen};
use crate::mixed::{Nulls, Significance, Tester};

pub(crate) trait Independence: Sync {
    /// `None` once the run is over.
    fn test(&self, a: usize, b: usize, given: &[usize]) -> Result<Option<Significance>, Error>;
}

pub(crate) fn separates(outcome: &Significance, level: f64) -> bool {
    outcome.is_informative && outcome.pvalue > level
}

/// Adds the first doubt of each new kind from these tests.
pub(crate) fn add_doubts<'o>(
    doubts: &mut Vec<Doubt>,
    outcomes: impl Iterator<Item = &'o Significance>,
) {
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
    known: Mutex<HashMap<[Vec<usize>; 3], Significance>>,
    /// The rows on which a test is tried first, if any.
    pilot: Option<Vec<u32>>,
    pub(crate) run: Run<'a>,
}

impl<'a> EdgeTests<'a> {
    pub(crate) fn new(nodes: &'a [Node], tester: &'a Tester<'a>, run: Run<'a>) -> Self {
        Self { nodes, tester, known: Mutex::default(), pilot: None, run }
    }

    /// In a tall table, a dependence that is plain in some of the rows is not tested on all.
    pub(crate) fn with_pilot(self) -> Self {
        let all = self.tester.screen.table.rows();
        // Evenly spaced rows could fall in step with a design, and show a dependence that is none.
        let pilot = (all >= 4 * PILOT_ROWS).then(|| {
            let drawn = index::sample(&mut Stream::Probes.open(0), all, PILOT_ROWS);
            let mut rows = Vec::from_iter(drawn.iter().map(|row| row as u32));
            rows.sort_unstable();
            rows
        });
        Self { pilot, ..self }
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
    ) -> Result<Option<Significance>, Error> {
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
    fn run(&self, sets: [&[usize]; 3], given: &[usize]) -> Result<Significance, Error> {
        let (table, control) = (&self.tester.screen.table, self.run.control);
        let gappy = given.iter().map(|&at| &self.nodes[at]).filter(|node| node.gap.is_some());
        let gappy = Vec::from_iter(gappy);
        if gappy.is_empty() {
            if let Some(rows) = &self.pilot {
                let outcome = self.on_rows(sets, rows)?;
                let is_sound = outcome.is_informative && outcome.doubts.is_empty();
                if is_sound && outcome.pvalue < PILOT_LEVEL {
                    return Ok(outcome);
                }
            }
            return self.tester.analytic(sets, control);
        }
        let is_complete = |&row: &u32| gappy.iter().all(|n| Some(n.codes[row as usize]) != n.gap);
        let rows = Vec::from_iter((0..table.rows() as u32).filter(is_complete));
        let share = rows.len() as f64 / table.rows() as f64;
        let are_enough = rows.len() >= LEAST_COMPLETE_ROWS && share >= LEAST_COMPLETE_SHARE;
        if self.tester.nulls == Nulls::Drop || !are_enough {
            let mut outcome = self.tester.analytic(sets, control)?;
            // So few rows would explain away any edge.
            outcome.is_informative &= outcome.rows >= LEAST_COMPLETE_ROWS.min(table.rows() / 2);
            return Ok(outcome);
        }
        self.on_rows(sets, &rows)
    }

    fn on_rows(&self, sets: [&[usize]; 3], rows: &[u32]) -> Result<Significance, Error> {
        let (Screen { table, features, .. }, used) = (&self.tester.screen, sets.concat());
        let columns = used.iter().map(|&at| table.columns[at].take(rows)).collect();
        let (groups, series) = (table.groups.as_ref().map(|all| all.take(rows)), table.series);
        let part = Cow::Owned(NamedTable { columns, counts: None, weights: None, groups, series });
        let no_target = vec![false; used.len()];
        let mut screen = Screen::new(part, &no_target, OnCopies::Ignore, &Control::default())?;
        // The whole table has settled which columns are scales.
        for (own, at) in screen.features.iter_mut().zip(used) {
            if own.kind == Kind::Ordinal {
                own.kind = features[at].kind;
            }
        }
        let mut positions = 0..;
        let sets = sets.map(|set| Vec::from_iter(positions.by_ref().take(set.len())));
        let tester = Tester::new(screen, self.tester.nulls);
        tester.analytic(sets.each_ref().map(Vec::as_slice), self.run.control)
    }
}

impl Independence for EdgeTests<'_> {
    fn test(&self, a: usize, b: usize, given: &[usize]) -> Result<Option<Significance>, Error> {
        self.run.control.advance(1);
        self.of_columns(&self.nodes[a].columns, &self.nodes[b].columns, given)
    }
}
