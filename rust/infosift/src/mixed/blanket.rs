//! The Markov blanket: the set search proposes columns, and conditional tests add and remove them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::discriminant;
use std::time::Duration;

use rayon::prelude::*;

use super::constants::{
    FEW_CANDIDATES, NEGLIGIBLE_STATISTIC, OVERWHELMING_SCORE, PROPOSALS, SEARCH_TIME,
};
use super::independence::TestResult;
use super::options::{EstimateOptions, Method, Nulls, TestOptions};
use super::tester::Tester;
use crate::base::{Control, Doubt, Error, Fault, Run, TIME_LIMIT, require};
use crate::coding::{NamedTable, OnCopies, Unusable};
use crate::search::{DiscoverOptions, discover};

const STAGE: &str = "testing columns";

/// The options of [`markov_blanket`].
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BlanketOptions {
    /// A column stays if its test's p-value is at most this. The default is 0.01.
    pub level: f64,
    /// The most new columns that one proposal may hold. The default is 3.
    pub interactions: usize,
    /// Where the p-values come from.
    pub method: Method,
    /// For each test of [`Method::Permutation`], which naming them implies; by default 4 / level − 1.
    pub permutations: Option<usize>,
    /// What becomes of a row that lacks a candidate.
    pub nulls: Nulls,
    /// The only source of randomness.
    pub seed: u64,
    /// After this long, the columns so far are returned. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for BlanketOptions {
    fn default() -> Self {
        Self {
            level: 0.01,
            interactions: 3,
            method: Method::default(),
            permutations: None,
            nulls: Nulls::default(),
            seed: 0,
            time_limit: TIME_LIMIT,
        }
    }
}

/// The columns that make all others redundant for a target.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Blanket {
    /// In table order.
    pub columns: Vec<String>,
    /// Each one's test against the target, given the others. It is analytic if time ran out.
    pub tests: Vec<TestResult>,
    /// The rows that have a target, with copies counted once.
    pub rows: usize,
    /// The columns that were left out because they only name the rows.
    pub identifiers: Vec<String>,
    /// The reasons to doubt it, one of each kind.
    pub doubts: Vec<Doubt>,
}

/// Finds the columns that together leave `target` independent of all the others.
///
/// ```
/// use infosift::mixed::{BlanketOptions, markov_blanket};
/// use infosift::{Control, NamedColumn, NamedTable};
///
/// let switch = |place: u32| (0..256).map(|row| row >> place & 1).collect::<Vec<u32>>();
/// let (hall, porch, landing) = (switch(0), switch(1), switch(2));
/// let lamp: Vec<u32> = hall.iter().zip(&landing).map(|(a, b)| a ^ b).collect();
/// let columns = [("hall", &hall), ("porch", &porch), ("landing", &landing), ("lamp", &lamp)];
/// let table = NamedTable::new(columns.map(|(name, v)| NamedColumn::numbers(name, v)).into())?;
/// let found = markov_blanket(&table, &["lamp"], &BlanketOptions::default(), &Control::default())?;
/// assert_eq!(found.columns, ["hall", "landing"]);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// As for [`discover`] and [`Tester::of`]; also if no p-value could reach the level.
pub fn markov_blanket(
    table: &NamedTable<'_>,
    target: &[&str],
    options: &BlanketOptions,
    control: &Control,
) -> Result<Blanket, Error> {
    let BlanketOptions { level, method, nulls, seed, time_limit, .. } = *options;
    require!(level > 0.0 && level < 1.0, "level must be between 0 and 1, not {level}");
    require!(options.interactions > 0, "interactions must be at least 1");
    let is_named = method == Method::Auto && options.permutations.is_some();
    let mut test = TestOptions {
        method: if is_named { Method::Permutation } else { method },
        estimate: EstimateOptions { seed, ..Default::default() },
        early_stop: true,
        time_limit,
        ..Default::default()
    };
    if test.method == Method::Permutation {
        let enough = (4.0 / level.max(1e-6)).ceil() as usize - 1;
        test.permutations = options.permutations.unwrap_or(enough);
    }
    test.require_reachable("level", level)?;
    let run = Run::new(control, time_limit);
    let tester = Tester::screening(Cow::Borrowed(table), target, OnCopies::Drop, nulls, control)?;
    let [targets, _] = tester.positions([target, &[]])?;
    let is_candidate = |at: &usize| !targets.contains(at) && tester.screen.unusable(*at).is_none();
    let candidates = Vec::from_iter((0..table.columns.len()).filter(is_candidate));
    let all = targets.iter().chain(&candidates).map(|&at| tester.column(at));
    let doubts = tester.doubts(&all.collect::<Result<Vec<_>, _>>()?);

    let mut search = BlanketSearch {
        tester: &tester,
        targets,
        candidates,
        options,
        test,
        run,
        proposed: HashMap::new(),
        statistics: HashMap::new(),
        results: HashMap::new(),
        doubts,
    };
    let grown = search.grow()?;
    let chosen = search.shrink(grown, false)?;
    let mut tests = Vec::new();
    for &column in &chosen {
        let asked = (vec![column], without(column, &chosen));
        tests.push(match search.result(&asked)? {
            Some(result) => result,
            None => search.ask(&asked, &TestOptions { method: Method::Analytic, ..test })?,
        });
    }
    let doubts = search.doubts.into_iter().chain(tests.iter().flat_map(|test| test.doubts.clone()));
    let is_identifier = |&at: &usize| {
        !search.targets.contains(&at) && tester.screen.unusable(at) == Some(Unusable::Identifier)
    };
    let name = |at: usize| table.columns[at].name.clone();
    Ok(Blanket {
        identifiers: (0..table.columns.len()).filter(is_identifier).map(name).collect(),
        columns: chosen.into_iter().map(name).collect(),
        doubts: one_of_each_kind(doubts),
        tests,
        rows: tester.screen.table.rows(),
    })
}

/// Some candidates and the columns that are given, each in table order.
type Asked = (Vec<usize>, Vec<usize>);

struct BlanketSearch<'a, 't> {
    tester: &'a Tester<'t>,
    targets: Vec<usize>,
    candidates: Vec<usize>,
    options: &'a BlanketOptions,
    test: TestOptions,
    run: Run<'a>,
    /// The sets that the search found, by the columns that it was given.
    proposed: HashMap<Vec<usize>, Vec<Vec<usize>>>,
    statistics: HashMap<Asked, f64>,
    results: HashMap<Asked, TestResult>,
    doubts: Vec<Doubt>,
}

impl BlanketSearch<'_, '_> {
    /// Takes the most striking proposal that leads to a new blanket, while any does.
    fn grow(&mut self) -> Result<Vec<usize>, Error> {
        let (mut blanket, mut seen) = (Vec::new(), HashSet::from([Vec::new()]));
        'growing: while !self.is_over()? {
            // Single columns first, as they are the cheapest to test and the least likely chance.
            for alike in self.proposals(&blanket)?.chunk_by(|a, b| a.len() == b.len()) {
                let asked = alike.iter().map(|proposal| (proposal.clone(), blanket.clone()));
                for (asked, statistic) in self.ranked(asked.collect())?.into_iter().rev() {
                    // A set was picked from very many, so passing one test is not enough.
                    let is_tried = asked.0.len() == 1 && statistic > NEGLIGIBLE_STATISTIC;
                    if statistic > OVERWHELMING_SCORE
                        || is_tried && self.rejects(&asked)? == Some(true)
                    {
                        let grown = BTreeSet::from_iter(asked.0.into_iter().chain(asked.1));
                        let shrunk = self.shrink(grown.into_iter().collect(), true)?;
                        if seen.insert(shrunk.clone()) {
                            blanket = shrunk;
                            continue 'growing;
                        }
                    }
                }
            }
            break;
        }
        Ok(blanket)
    }

    /// Removes the weakest redundant column until none is.
    fn shrink(&mut self, blanket: Vec<usize>, trusts: bool) -> Result<Vec<usize>, Error> {
        let asked = blanket.iter().map(|&column| (vec![column], without(column, &blanket)));
        for (asked, statistic) in self.ranked(asked.collect())? {
            if !(trusts && statistic > OVERWHELMING_SCORE) && self.rejects(&asked)? == Some(false) {
                return self.shrink(asked.1, trusts);
            }
        }
        Ok(blanket)
    }

    /// Sets of new columns, the smallest first.
    fn proposals(&mut self, blanket: &[usize]) -> Result<Vec<Vec<usize>>, Error> {
        let are_few = self.candidates.len() - blanket.len() <= FEW_CANDIDATES;
        let mut all = Vec::from_iter(self.candidates.iter().filter(|_| are_few).map(|&c| vec![c]));
        // A large blanket leaves the search's cells empty, so it is also asked without one.
        for given in [&[], blanket] {
            if !self.proposed.contains_key(given) {
                let sets = self.search(given)?;
                self.proposed.insert(given.to_vec(), sets);
            }
            all.extend_from_slice(&self.proposed[given]);
        }
        self.run.control.begin(STAGE, None);
        all.iter_mut().for_each(|set| set.retain(|column| !blanket.contains(column)));
        all.retain(|set| !set.is_empty());
        all.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        all.dedup();
        Ok(all)
    }

    fn search(&mut self, given: &[usize]) -> Result<Vec<Vec<usize>>, Error> {
        let table = &*self.tester.screen.table;
        let name = |&at: &usize| table.columns[at].name.as_str();
        let limit = self.run.share(0.5).time_left().map_or(SEARCH_TIME, |t| t.min(SEARCH_TIME));
        let size = given.len().saturating_add(self.options.interactions).min(self.candidates.len());
        let options = DiscoverOptions {
            k: PROPOSALS,
            given: given.iter().map(|at| name(at).into()).collect(),
            max_size: Some(size.max(1)),
            time_limit: Some(limit),
            ..Default::default()
        };
        let target = Vec::from_iter(self.targets.iter().map(name));
        let found = match discover(table, &target, &options, self.run.control) {
            Err(Error::Data(Fault::ConstantCandidates(_))) => return Ok(Vec::new()),
            found => found?,
        };
        self.doubts.extend((!found.exact).then_some(Doubt::ProposalsCutShort));
        let positions = |names: &[String]| {
            let is_named = |at: &usize| names.iter().any(|other| other == name(at));
            self.candidates.iter().copied().filter(is_named).collect()
        };
        Ok(found.sets.iter().map(|set| positions(&set.columns)).collect())
    }

    /// With their analytic statistics, the weakest first. Those for
    /// which there was no time are left out.
    fn ranked(&mut self, all: Vec<Asked>) -> Result<Vec<(Asked, f64)>, Error> {
        let new =
            all.par_iter().filter(|&a| !self.statistics.contains_key(a) && !self.run.is_over());
        let analytic = TestOptions { method: Method::Analytic, ..self.test };
        let found = new.map(|asked| Ok((asked, self.ask(asked, &analytic)?)));
        let found = found.inspect(|_| self.run.control.advance(1));
        for (asked, TestResult { statistic, doubts, .. }) in
            found.collect::<Result<Vec<_>, Error>>()?
        {
            self.statistics.insert(asked.clone(), statistic);
            // These may be why a column is not in the blanket. Others matter only to its members.
            let weakens = |d: &Doubt| {
                matches!(
                    d,
                    Doubt::SerialRows { .. } | Doubt::ManyGaps { .. } | Doubt::Misfit { .. }
                )
            };
            self.doubts.extend(doubts.into_iter().filter(weakens));
        }
        self.is_over()?;
        let known = |asked: Asked| self.statistics.get(&asked).map(|&statistic| (asked, statistic));
        let mut ranked = Vec::from_iter(all.into_iter().filter_map(known));
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1).then_with(|| b.0.cmp(&a.0)));
        Ok(ranked)
    }

    fn rejects(&mut self, asked: &Asked) -> Result<Option<bool>, Error> {
        Ok(self.result(asked)?.map(|result| result.pvalue <= self.options.level))
    }

    /// `None` if there was no time for the whole test.
    fn result(&mut self, asked: &Asked) -> Result<Option<TestResult>, Error> {
        if !self.results.contains_key(asked) && !self.is_over()? {
            let result = self.ask(asked, &self.test)?;
            if !self.is_over()? {
                self.results.insert(asked.clone(), result);
            }
        }
        Ok(self.results.get(asked).cloned())
    }

    fn ask(&self, (x, z): &Asked, options: &TestOptions) -> Result<TestResult, Error> {
        self.tester.step([x, &self.targets, z], options, self.run)
    }

    /// Notes the doubt if so.
    fn is_over(&mut self) -> Result<bool, Error> {
        let is_over = self.run.is_over();
        self.run.control.check()?;
        self.doubts
            .extend(is_over.then(|| Doubt::time_limit(self.options.time_limit, STAGE, None)));
        Ok(is_over)
    }
}

fn without(column: usize, columns: &[usize]) -> Vec<usize> {
    columns.iter().copied().filter(|&other| other != column).collect()
}

/// The first of each kind. That of serial rows names the columns of all.
fn one_of_each_kind(doubts: impl Iterator<Item = Doubt>) -> Vec<Doubt> {
    let mut kept: Vec<Doubt> = Vec::new();
    for doubt in doubts {
        match (kept.iter_mut().find(|first| discriminant(*first) == discriminant(&doubt)), doubt) {
            (None, doubt) => kept.push(doubt),
            (Some(Doubt::SerialRows { columns }), Doubt::SerialRows { columns: mut more }) => {
                more.retain(|name| !columns.contains(name));
                columns.append(&mut more);
            }
            _ => {}
        }
    }
    kept
}
