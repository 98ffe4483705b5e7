//! The rule that one set of columns gives for the target, and the rows that break it.

use std::sync::Arc;
use std::time::Duration;

use super::discovery::NamedSet;
use super::options::{DiscoverOptions, Scoring};
use super::problem::{Problem, Roles};
use super::run::search_roles;
use crate::base::{Control, Doubt, Error, TIME_LIMIT};
use crate::coding::{Coding, Edge, NamedTable, cells};
use crate::score::Score;
use crate::search::schedule::search;
use crate::table::level_rows;

/// How [`explain`] works. The defaults are those of the Python package.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExplainOptions {
    /// The number of columns that the set was picked from, if that is more than it has.
    pub picked_from: Option<usize>,
    /// For the choice of bins. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for ExplainOptions {
    fn default() -> Self {
        Self { picked_from: None, time_limit: TIME_LIMIT }
    }
}

/// The target's commonest value in each cell, which is the rows that agree on a set's columns.
///
/// The most informative cells come first. Rows are positions in the caller's table.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The columns with their bins, and how well they determine the target.
    pub set: NamedSet,
    /// For each column of the target, the edges of its bins if it is binned.
    pub target_edges: Vec<Option<Arc<[Edge]>>>,
    /// For each cell, the first row that has its commonest value.
    pub examples: Vec<u32>,
    /// For each of the set's columns and then of the target's, if it is binned, the bin of each
    /// example. Missing values have the last.
    pub bins: Vec<Option<Vec<u32>>>,
    /// For each cell, its number of rows.
    pub support: Vec<u64>,
    /// For each cell, the commonest value's share of its rows or of their weights.
    pub purity: Vec<f64>,
    /// The rows with another value than their cell's, those of the purest cells first.
    pub exceptions: Vec<u32>,
    /// The cell of each of those.
    pub exception_cells: Vec<u32>,
    /// The number of rows in use.
    pub rows: u64,
    /// How many of them break the rule.
    pub violations: u64,
    /// How many of them have the target's commonest value.
    pub commonest: u64,
    /// The reasons to doubt the evidence.
    pub doubts: Vec<Doubt>,
}

/// The rule that all the table's other columns together give for `target`.
///
/// Numeric and ordinal columns take the bins that have the most evidence. A tie between values
/// goes to the one commoner in the whole table, then to the one met first.
///
/// ```
/// use infosift::search::{ExplainOptions, explain};
/// use infosift::{Control, NamedColumn, NamedTable};
///
/// let zip: Vec<u32> = (0..40).map(|row| row % 2).collect();
/// let city = (0..40).map(|row| Some(if row == 39 { "Bee" } else { ["Aa", "Be"][row % 2] }));
/// let columns = vec![NamedColumn::numbers("zip", &zip), NamedColumn::categories("city", city)];
/// let (table, options) = (NamedTable::new(columns)?, ExplainOptions::default());
/// let rule = explain(&table, &["city"], &options, &Control::default())?;
/// assert_eq!((rule.support, rule.exceptions), (vec![20, 20], vec![39]));
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// If a name is unknown, the target is constant, or the call is cancelled.
pub fn explain(
    table: &NamedTable<'_>,
    target: &[&str],
    options: &ExplainOptions,
    control: &Control,
) -> Result<Explanation, Error> {
    let names = table.columns.iter().map(|column| column.name.clone());
    let given = Vec::from_iter(names.filter(|name| !target.contains(&name.as_str())));
    let (picked_from, time_limit) = (options.picked_from.or(Some(given.len())), options.time_limit);
    let options =
        DiscoverOptions { k: 1, given, picked_from, time_limit, ..DiscoverOptions::default() };
    let mut roles = Roles::new(table, target, options, control)?;
    // A rule names the target's own values.
    for &at in &roles.targets {
        let codings = &mut roles.screen.features[at].codings;
        codings.drain(..codings.len() - 1);
    }
    if roles.screen.features.iter().all(|feature| feature.codings.len() == 1) {
        roles.options.scoring = Scoring::Fixed(Score::Plugin);
    }
    let (mut discovery, problem, sets) =
        search_roles(&roles, |_, table, options| search(table, options, control))?;

    control.begin("counting cells", None);
    let in_use = table.rows_in_use(&table.marks(target, "target")?)?;
    let position = |row: u32| in_use.as_ref().map_or(row, |in_use| in_use[row as usize]);
    let (cells, counts) = (problem.coded.cells(&sets[0]), roles.screen.table.counts.as_deref());
    let (majorities, support) = (majorities(&problem, &cells), level_rows(cells.column(), counts));
    let mut places = vec![0; cells.levels];
    (0..).zip(&majorities).for_each(|(place, majority)| places[majority.cell] = place);
    let places = Vec::from_iter(cells.indices().into_iter().map(|cell| places[cell as usize]));
    let majority_of = |row: u32| &majorities[places[row as usize] as usize];

    let classes = problem.coded.target.indices();
    let differs = |&row: &u32| classes[row as usize] != classes[majority_of(row).example as usize];
    let mut broken = Vec::from_iter((0..classes.len() as u32).filter(differs));
    broken.sort_by(|&a, &b| majority_of(b).purity.total_cmp(&majority_of(a).purity));
    let examples = Vec::from_iter(majorities.iter().map(|majority| majority.example));
    let codings = sets[0].iter().map(|&at| &*problem.coded.codings[at]);
    let bins = |coding: &Coding| coding.edges.as_ref().map(|_| coding.take(&examples).indices());
    Ok(Explanation {
        set: discovery.sets.remove(0),
        target_edges: discovery.target_edges,
        bins: codings.chain(problem.targets.iter().copied()).map(bins).collect(),
        examples: examples.iter().map(|&row| position(row)).collect(),
        support: majorities.iter().map(|majority| support[majority.cell]).collect(),
        purity: majorities.iter().map(|majority| majority.purity).collect(),
        exceptions: broken.iter().map(|&row| position(row)).collect(),
        exception_cells: broken.iter().map(|&row| places[row as usize]).collect(),
        rows: discovery.rows,
        violations: broken.iter().map(|&row| counts.map_or(1, |all| all[row as usize])).sum(),
        commonest: level_rows(problem.coded.target.column(), counts).into_iter().fold(0, u64::max),
        doubts: discovery.doubts,
    })
}

struct Majority {
    cell: usize,
    example: u32,
    purity: f64,
    /// The cell's part of the mutual information, times the rows.
    information: f64,
}

/// One for each cell, the most informative first.
fn majorities(problem: &Problem<'_>, coding: &Coding) -> Vec<Majority> {
    let (target, counts) = (&problem.coded.target, problem.coded.counts.as_deref());
    let groups = cells([coding.column(), target.column()]).expect("there are two columns");
    let [of_group, of_cell, of_class] =
        [&groups, coding, target].map(|coding| level_rows(coding.column(), counts));
    let total = of_class.iter().sum::<u64>() as f64;
    let firsts = groups.first_rows();
    let [cell, class] = [coding, target].map(|coding| coding.take(&firsts).indices());
    let class_rows = |group: usize| of_class[class[group] as usize];

    let majority = |groups: &[usize]| {
        let cell = cell[groups[0]] as usize;
        let rank = |&&group: &&usize| (of_group[group], class_rows(group), !firsts[group]);
        let best = *groups.iter().max_by_key(rank).expect("a cell has rows");
        let share = |group: usize| of_group[group] as f64 / of_cell[cell] as f64;
        let term = |&group: &usize| {
            of_group[group] as f64 * (share(group) * total / class_rows(group) as f64).ln()
        };
        // Rounding keeps the order of summation, which follows the labels, from breaking a tie.
        let information = (groups.iter().map(term).sum::<f64>() * 1e9).round() + 0.0;
        Majority { cell, example: firsts[best], purity: share(best), information }
    };
    let all = Vec::from_iter(0..groups.levels);
    let mut majorities = Vec::from_iter(all.chunk_by(|&a, &b| cell[a] == cell[b]).map(majority));
    majorities
        .sort_by(|a, b| b.information.total_cmp(&a.information).then(a.example.cmp(&b.example)));
    majorities
}
