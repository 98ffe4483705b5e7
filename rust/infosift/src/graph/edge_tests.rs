//! The analytic test of two nodes given others, run once for each question.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::nodes::Node;
use crate::base::Error;
use crate::base::Run;
use crate::coding::gather;
use crate::mixed::{AnalyticOptions, AnalyticResult, AnalyticTester, Variable};

/// A larger table is prepared anew for each test, a few columns at a time, to spare memory.
const MOST_VALUES_PREPARED: usize = 4_000_000;
/// Rows that lack a given value are left out only if so many remain, and such a share.
const LEAST_COMPLETE: (usize, f64) = (50, 0.2);

/// What a test says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) pvalue: f64,
    /// Orders the p-values that round to 0. It rises as they fall.
    pub(crate) strength: f64,
    /// False if the given nodes determine one of the two, or leave most rows with no like.
    pub(crate) is_informative: bool,
}

impl Outcome {
    pub(crate) fn separates(self, level: f64) -> bool {
        self.is_informative && self.pvalue > level
    }
}

pub(crate) trait Independence: Sync {
    /// `None` once the run is over.
    fn test(&self, a: usize, b: usize, given: &[usize]) -> Result<Option<Outcome>, Error>;
}

pub(crate) struct EdgeTests<'a> {
    nodes: &'a [Node<'a>],
    prepared: Option<AnalyticTester>,
    /// By the two nodes and then the given ones, each part in rising order.
    known: Mutex<HashMap<Vec<usize>, Outcome>>,
    pub(crate) run: Run<'a>,
}

impl<'a> EdgeTests<'a> {
    pub(crate) fn new(nodes: &'a [Node<'a>], run: Run<'a>) -> Result<Self, Error> {
        let variables: Vec<_> = nodes.iter().map(Node::variable).collect();
        let prepared = (nodes.len() * nodes[0].codes.len() <= MOST_VALUES_PREPARED)
            .then(|| AnalyticTester::new(&variables, &AnalyticOptions::default()))
            .transpose()?;
        Ok(Self { nodes, prepared, known: Mutex::default(), run })
    }

    /// Where a given value is missing it holds nothing fixed, so the two nodes would look joined
    /// through it. These are the other rows, if some are to be left out.
    fn complete_rows(&self, given: &[usize]) -> Option<Vec<u32>> {
        let gaps = given.iter().map(|&node| &self.nodes[node].missing);
        let gaps: Vec<_> = gaps.filter(|missing| !missing.is_empty()).collect();
        let all = gaps.first()?.len();
        let is_complete = |&row: &u32| gaps.iter().all(|missing| !missing[row as usize]);
        let rows: Vec<_> = (0..all as u32).filter(is_complete).collect();
        (rows.len() >= LEAST_COMPLETE.0.max((LEAST_COMPLETE.1 * all as f64) as usize))
            .then_some(rows)
    }

    fn run(&self, question: &[usize]) -> Result<AnalyticResult, Error> {
        let (control, nodes) = (self.run.control, question.iter().map(|&at| &self.nodes[at]));
        let on_their_own = |variables: Vec<Variable<'_>>| {
            let tester = AnalyticTester::new(&variables, &AnalyticOptions::default())?;
            tester.test(&[0], &[1], &Vec::from_iter(2..variables.len()), control)
        };
        match (self.complete_rows(&question[2..]), &self.prepared) {
            (None, Some(all)) => all.test(&question[..1], &question[1..2], &question[2..], control),
            (None, None) => on_their_own(nodes.map(Node::variable).collect()),
            (Some(rows), _) => {
                let take = |node: &Node<'_>| match node.is_numeric() {
                    true => Ok(gather(&node.values, &rows)),
                    false => Err(gather(&node.codes, &rows)),
                };
                let taken: Vec<_> = nodes.map(take).collect();
                let variables = taken.iter().map(|column| match column {
                    Ok(values) => Variable::Numeric(values),
                    Err(codes) => Variable::Categorical(codes),
                });
                on_their_own(variables.collect())
            }
        }
    }
}

impl Independence for EdgeTests<'_> {
    fn test(&self, a: usize, b: usize, given: &[usize]) -> Result<Option<Outcome>, Error> {
        let mut question = [&[a.min(b), a.max(b)], given].concat();
        question[2..].sort_unstable();
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = known().get(&question).copied();
        if answer.is_some() || self.run.is_over() {
            return Ok(answer);
        }
        let AnalyticResult { pvalue, statistic, untestable, lone_rows, .. } =
            self.run(&question)?;
        let is_informative = !untestable && 2 * lone_rows < self.nodes[a].codes.len();
        let outcome = Outcome { pvalue, strength: statistic, is_informative };
        self.run.control.advance(1);
        known().insert(question, outcome);
        Ok(Some(outcome))
    }
}
