//! What the steps of one search for errors share.

use rayon::prelude::*;

use super::options::ErrorOptions;
use super::rule::FittedRule;
use super::table::WorkingColumn;
use crate::base::{Doubt, Error, Run, require};
use crate::coding::{NamedTable, Screen};

/// Each step adds its methods in a file of its own.
pub(super) struct Inspection<'a> {
    pub(super) given: &'a NamedTable<'a>,
    pub(super) options: &'a ErrorOptions,
    pub(super) run: Run<'a>,
    pub(super) table: Vec<WorkingColumn<'a>>,
    pub(super) rules: Vec<FittedRule>,
    /// For each column, the positions of the rules that can vouch for its cells.
    witnesses: Vec<Vec<usize>>,
    /// The first stage that ran out of time.
    pub(super) stopped_in: Option<&'static str>,
    pub(super) doubts: Vec<Doubt>,
}

impl<'a> Inspection<'a> {
    pub(super) fn new(
        given: &'a NamedTable<'_>,
        options: &'a ErrorOptions,
        run: Run<'a>,
    ) -> Result<Self, Error> {
        let ErrorOptions { confirmed, stored_rows, min_probability: least, .. } = options;
        require!((0.0..=1.0).contains(least), "min_probability must be from 0 to 1, not {least}");
        require!(*stored_rows <= given.rows(), "stored_rows is more than the table's rows");
        require!(
            given.counts.is_none(),
            "a wrong cell lies in one row, so the table can have no counts"
        );
        let (screen, rows) = (Screen::exact(given, run.control)?, given.rows() - stored_rows);
        let columns = given.columns.par_iter().enumerate();
        let columns = columns.map(|(at, column)| WorkingColumn::new(&screen, column, at, rows));
        let table = columns.collect::<Result<Vec<_>, _>>()?;

        // A confirmed rule can be checked on any number of rows.
        let mut doubts = match (&confirmed[..], options.search) {
            ([], true) => screen.doubts,
            ([], false) => vec![Doubt::NoRules],
            _ => Vec::new(),
        };
        let empty = table.iter().filter(|column| rows > 0 && column.present == 0);
        let keys = empty.map(|column| column.raw.name.clone());
        let keys = keys.filter(|name| confirmed.iter().any(|rule| rule.columns.contains(name)));
        doubts.extend(keys.map(|column| Doubt::EmptyKey { column }));
        let (rules, witnesses) = (Vec::new(), vec![Vec::new(); table.len()]);
        Ok(Self { given, options, run, table, rules, witnesses, stopped_in: None, doubts })
    }

    pub(super) fn add(&mut self, mut rule: FittedRule) {
        rule.position = self.rules.len();
        self.witnesses[rule.target].push(rule.position);
        // A pair may hold whatever one of its columns is, so it vouches for neither.
        if let [only] = rule.columns[..] {
            self.witnesses[only].push(rule.position);
        }
        self.rules.push(rule);
    }

    /// The rules that have the column as their target, or alone on their left.
    pub(super) fn witnesses_of(&self, column: usize) -> impl Iterator<Item = &FittedRule> {
        self.witnesses[column].iter().map(|&position| &self.rules[position])
    }

    pub(super) fn rules_for(&self, target: usize) -> impl Iterator<Item = &FittedRule> {
        self.witnesses_of(target).filter(move |rule| rule.target == target)
    }
}
