//! Finds the columns and the stored values of the rules that the user vouches for.

use super::constants::CERTAIN;
use super::groups::{Exception, Stratum};
use super::judge::Judgement;
use super::options::Confirmed;
use super::rule::{FittedRule, Origin};
use super::table::{MISSING, WorkingColumn};
use crate::base::{Error, require};

impl Confirmed {
    pub(super) fn fitted(&self, table: &[WorkingColumn<'_>]) -> Result<FittedRule, Error> {
        let position = |name: &String| {
            let found = table.iter().position(|column| column.raw.name == *name);
            found.ok_or_else(|| Error::Input(format!("confirmed: there is no column {name:?}")))
        };
        let columns = self.columns.iter().map(position).collect::<Result<Vec<_>, _>>()?;
        let (target, name) = (position(&self.target)?, &self.target);
        require!(
            !columns.is_empty() && !columns.contains(&target),
            "confirmed: the rule for '{name}' needs other columns on its left"
        );
        let Some(rows) = &self.stored else {
            return Ok(FittedRule::new(table, columns, target, Origin::Confirmed));
        };
        let is_whole = |&column: &usize| {
            table[column].given.get(rows.clone()).is_some_and(|codes| !codes.contains(&MISSING))
        };
        require!(
            rows.start >= table[target].codes.len()
                && columns.iter().chain([&target]).all(is_whole),
            "confirmed: the values of the rule for '{name}' must lie in the stored rows, with \
             none missing"
        );
        let mut rule = FittedRule::new(table, columns, target, Origin::Stored);
        // The first value of a key is its mode, and its other values are allowed too.
        let allowed = Judgement::stored(0.0);
        for row in rows.clone() {
            let (group, value) = (rule.given_group(table, row), table[target].given[row]);
            match &mut rule.groups[group as usize] {
                first if first.rows == 0 => *first = Stratum { rows: 1, mode: value, agreeing: 1 },
                _ => rule.exceptions.push((Exception { group, value, rows: 1 }, allowed)),
            }
        }
        rule.exceptions.sort_by_key(|(exception, _)| (exception.group, exception.value));
        rule.tied_groups = rule.exceptions.iter().map(|(exception, _)| exception.group).collect();
        rule.agreement = CERTAIN;
        Ok(rule)
    }
}
