//! A rule with the value that it expects of each group, and its verdict on a row.

use std::collections::HashSet;

use super::constants::{CERTAIN, FIRM_LONE_KEYS, LEAST_PROBABILITY, ODDS_PER_WITNESS, PRIOR_ROWS};
use super::groups::{Exception, Stratum, group_rows, tabulate};
use super::judge::{Judgement, judge};
use super::options::UnseenKey;
use super::table::{MISSING, WorkingColumn};

/// The probability of each of two things that are equally likely to be wrong.
pub(super) const EVEN: f64 = 0.5;

/// Where a rule and its expected values come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Origin {
    #[default]
    Found,
    /// The user vouches for the rule, and the table gives its values.
    Confirmed,
    /// The user gives both.
    Stored,
}

#[derive(Default)]
pub(super) struct FittedRule {
    /// Its place among all the rules.
    pub(super) position: usize,
    pub(super) columns: Vec<usize>,
    pub(super) target: usize,
    pub(super) origin: Origin,
    /// The group of each row, stored ones too. Empty if it is the code of the one column on the left.
    group_of_row: Vec<u32>,
    pub(super) groups: Vec<Stratum>,
    /// In order of group and value, each with its judgement.
    pub(super) exceptions: Vec<(Exception, Judgement)>,
    /// Those to which another value has as good a claim as the mode.
    pub(super) tied_groups: HashSet<u32>,
    /// The share of rows that differ from the mode of their group, the first of each aside.
    pub(super) disagreement: f64,
    /// That share before any cell was set aside.
    pub(super) looseness: f64,
    /// The share that do not differ, had one more row differed.
    pub(super) agreement: f64,
}

pub(super) enum Verdict {
    /// The row lacks a value, or no other row bears on it.
    Silent,
    /// A wrong cell would have kept the rule with this chance.
    Kept(f64),
    Broken(Judgement),
}

impl FittedRule {
    /// A rule that is fitted to the table.
    pub(super) fn new(
        table: &[WorkingColumn<'_>],
        columns: Vec<usize>,
        target: usize,
        origin: Origin,
    ) -> Self {
        let key = |WorkingColumn { codes, given, counts, .. }: &WorkingColumn<'_>| {
            ([codes, &given[codes.len()..]].concat(), counts.len())
        };
        let (group_of_row, count) = match columns[..] {
            [only] => (Vec::new(), table[only].levels()),
            _ => group_rows(columns.iter().map(|&at| key(&table[at]))),
        };
        let groups = vec![Stratum::EMPTY; count];
        let mut rule = Self { columns, target, origin, group_of_row, groups, ..Self::default() };
        rule.fit(table);
        rule.looseness = rule.disagreement;
        rule
    }

    /// The group of a row, unless it lacks a cell of the key.
    #[inline]
    pub(super) fn group_of(&self, table: &[WorkingColumn<'_>], row: usize) -> Option<u32> {
        let group = match self.columns[..] {
            [only] => table[only].codes[row],
            _ if self.columns.iter().any(|&c| table[c].codes[row] == MISSING) => MISSING,
            _ => self.group_of_row[row],
        };
        (group != MISSING).then_some(group)
    }

    /// The same, had no cell been set aside, or else [`MISSING`].
    pub(super) fn given_group(&self, table: &[WorkingColumn<'_>], row: usize) -> u32 {
        match self.columns[..] {
            [only] => table[only].given[row],
            _ => self.group_of_row[row],
        }
    }

    /// The row, group and target of each row that has all the rule's cells.
    pub(super) fn cells(
        &self,
        table: &[WorkingColumn<'_>],
    ) -> impl Iterator<Item = (usize, u32, u32)> + Clone {
        let values = table[self.target].codes.iter().enumerate();
        (values.filter(|&(_, &value)| value != MISSING))
            .filter_map(move |(row, &value)| Some((row, self.group_of(table, row)?, value)))
    }

    /// Counts the groups, and judges the exceptions.
    pub(super) fn fit(&mut self, table: &[WorkingColumn<'_>]) {
        if self.origin == Origin::Stored {
            return;
        }
        let target = &table[self.target];
        let cells = self.cells(table).map(|(_, group, value)| (group, value));
        let (groups, exceptions) = tabulate(cells, self.groups.len(), &target.counts);
        let repeats = |count: fn(&Stratum) -> u32| {
            groups.iter().map(|group| f64::from(count(group).saturating_sub(1))).sum::<f64>()
        };
        let (agreeing, rows) = (repeats(|group| group.agreeing), repeats(|group| group.rows));
        self.disagreement = (rows - agreeing) / rows.max(1.0);
        self.agreement = agreeing / (rows + 1.0);
        self.exceptions = judge(target, &groups, &exceptions);
        for (exception, judgement) in &mut self.exceptions {
            let agreeing = groups[exception.group as usize].agreeing;
            let is_tie = exception.rows == agreeing;
            if is_tie && !judgement.is_typo {
                judgement.probability = 0.0;
            }
            if self.origin == Origin::Confirmed {
                // One of the two values is wrong, and each row of a lead is a witness.
                let lead = (agreeing - exception.rows) as f64 / f64::from(exception.rows).sqrt();
                judgement.has_repair = true;
                let odds = ODDS_PER_WITNESS.powf(lead);
                judgement.probability = judgement.probability.max(1.0 - 1.0 / (1.0 + odds));
            }
            judgement.probability = judgement.probability.min(CERTAIN);
        }
        let ties = exceptions.iter().filter(|one| one.rows == groups[one.group as usize].agreeing);
        self.tied_groups = ties.map(|one| one.group).collect();
        self.groups = groups;
    }

    pub(super) fn rows(&self) -> f64 {
        f64::from(self.groups.iter().map(|group| group.rows).sum::<u32>())
    }

    /// Whether many rows have a key of their own, and so keep the rule whatever they hold.
    pub(super) fn has_lone_keys(&self) -> bool {
        let lone = self.groups.iter().filter(|group| group.rows == 1);
        lone.count() as f64 > FIRM_LONE_KEYS * self.rows()
    }

    /// As a share of the disagreement that chance would give.
    pub(super) fn relative_looseness(&self, table: &[WorkingColumn<'_>]) -> f64 {
        self.looseness / (1.0 - table[self.target].agreement_by_chance()).max(f64::MIN_POSITIVE)
    }

    /// The chance that one more row of the group would hold its mode.
    pub(super) fn confidence(&self, group: Stratum) -> f64 {
        (f64::from(group.agreeing) + PRIOR_ROWS * self.agreement)
            / (f64::from(group.rows) + PRIOR_ROWS)
    }

    pub(super) fn verdict(&self, table: &[WorkingColumn<'_>], row: usize) -> Verdict {
        let value = table[self.target].codes[row];
        let Some(position) = self.group_of(table, row) else { return Verdict::Silent };
        let group = self.groups[position as usize];
        if value == MISSING || group.rows == 0 {
            return Verdict::Silent;
        }
        match (self.origin, (value != group.mode).then(|| self.judgement(position, value))) {
            (Origin::Stored, None | Some(Judgement { probability: 0.0, .. })) => Verdict::Kept(0.0),
            (_, Some(judgement)) => Verdict::Broken(judgement),
            _ if group.agreeing < 2 => Verdict::Silent,
            _ => Verdict::Kept((table[self.target].share(value) / self.confidence(group)).min(1.0)),
        }
    }

    fn judgement(&self, group: u32, value: u32) -> Judgement {
        let found = (self.exceptions)
            .binary_search_by_key(&(group, value), |(other, _)| (other.group, other.value));
        found.map_or(Judgement::stored(CERTAIN), |position| self.exceptions[position].1)
    }

    /// The rows that break the rule, unless they are most unlikely to do so by an error.
    pub(super) fn breaches(
        &self,
        table: &[WorkingColumn<'_>],
    ) -> impl Iterator<Item = (usize, Judgement)> {
        let is_likely = |one: Judgement| one.probability >= LEAST_PROBABILITY;
        let has_any =
            self.origin == Origin::Stored || self.exceptions.iter().any(|m| is_likely(m.1));
        let cells = has_any.then(|| self.cells(table)).into_iter().flatten();
        cells.filter_map(move |(row, group, value)| {
            let mode = self.groups[group as usize].mode;
            let judgement =
                (mode != value && mode != MISSING).then(|| self.judgement(group, value))?;
            is_likely(judgement).then_some((row, judgement))
        })
    }

    /// A row for each group and each value that it may have, the mode first. Under a confirmed
    /// rule, another value is allowed only if it is as common.
    pub(super) fn examples(&self, table: &[WorkingColumn<'_>]) -> Vec<u32> {
        let (mut has_mode, mut others) = (vec![false; self.groups.len()], HashSet::new());
        let mut examples = Vec::new();
        for (row, group, value) in self.cells(table) {
            let is_mode = value == self.groups[group as usize].mode;
            let is_new = if is_mode {
                !std::mem::replace(&mut has_mode[group as usize], true)
            } else {
                (self.origin == Origin::Found || self.judgement(group, value).probability <= EVEN)
                    && others.insert((group, value))
            };
            if is_new {
                examples.push((group, !is_mode, row as u32));
            }
        }
        examples.sort_unstable();
        examples.into_iter().map(|(.., row)| row).collect()
    }

    /// The keys for which a stored rule has no value.
    pub(super) fn unseen(&self, table: &[WorkingColumn<'_>]) -> Vec<UnseenKey> {
        let knows_all = |key: usize| {
            let mut keys = self.groups.iter().zip(&table[key].counts);
            keys.all(|(group, &rows)| group.rows > 0 || rows == 0)
        };
        if self.origin != Origin::Stored || matches!(self.columns[..], [key] if knows_all(key)) {
            return Vec::new();
        }
        let mut unseen = vec![UnseenKey::default(); self.groups.len()];
        for row in (0..table[self.target].codes.len()).rev() {
            if let Some(group) = self.group_of(table, row).map(|group| group as usize) {
                unseen[group].first_row = row as u32;
                unseen[group].rows += u32::from(self.groups[group].rows == 0);
            }
        }
        unseen.retain(|key| key.rows > 0);
        unseen.sort_unstable_by_key(|key| key.first_row);
        unseen
    }
}
