//! Tests a graph that the caller drew against a table.

use std::collections::BTreeSet;
use std::time::Duration;

use rayon::prelude::*;

use super::constants::CHECK_LEVEL;
use super::edge_tests::{EdgeTests, Independence, add_doubts};
use super::learn::screened;
use super::nodes::{Node, doubt_of_set_aside};
use super::structure::is_ancestor;
use crate::base::{Control, Doubt, Error, Run, TIME_LIMIT, require};
use crate::coding::NamedTable;
use crate::mixed::{Nulls, Significance, Tester};

const TESTING: &str = "testing pairs";

/// How [`check_graph`] tests. Start from the default and set fields.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The chance that a true graph has any pair called missing, 0.05 by default.
    pub level: f64,
    /// By default, each pair is tested on the rows that have its columns.
    pub nulls: Nulls,
    /// When this has passed, the pairs that were tested decide. The default is 60 seconds.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self { level: CHECK_LEVEL, nulls: Nulls::default(), time_limit: TIME_LIMIT }
    }
}

/// Two columns with no arrow between them, which the graph says are independent given others.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// In the table's order.
    pub pair: (String, String),
    /// The parents of both, or of one if that leaves nothing to test.
    pub given: Vec<String>,
    /// Of the analytic test, with Holm's adjustment for the number of claims tested.
    pub pvalue: f64,
}

/// How well a table agrees with the independences that a graph implies.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct GraphCheck {
    /// The least of the claims' p-values, or 1 if none was tested.
    pub pvalue: f64,
    /// The pairs whose dependence the arrows do not explain, the clearest first.
    pub missing: Vec<(String, String)>,
    /// Those that were tested, the most doubtful first.
    pub claims: Vec<Claim>,
    /// The number of claims for which there was no time, or nothing to test.
    pub untested: usize,
    /// The observations in use. Copies count once.
    pub rows: usize,
    /// Those of the table and of the tests.
    pub doubts: Vec<Doubt>,
}

/// Tests each two columns that no arrow (source, target) joins, given the parents of both
/// (Shipley 2000). A column that no arrow names is claimed to be independent of all others.
///
/// ```
/// use infosift::graph::{CheckOptions, check_graph};
/// use infosift::{Control, NamedColumn, NamedTable};
///
/// let rain: Vec<u8> = (0..240).map(|day| u8::from(day % 3 == 0)).collect();
/// let hose: Vec<u8> = (0..240).map(|day| u8::from(day % 4 == 0)).collect();
/// let wet: Vec<u8> = rain.iter().zip(&hose).map(|(rain, hose)| rain | hose).collect();
/// let columns = [("rain", &rain), ("hose", &hose), ("wet", &wet)];
/// let table = NamedTable::new(columns.map(|(name, v)| NamedColumn::numbers(name, v)).into())?;
///
/// let found = check_graph(&table, &[("rain", "wet")], &CheckOptions::default(), &Control::default())?;
/// assert_eq!(found.missing, [("hose".into(), "wet".into())]);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// If the arrows form a cycle or name no column, and for a table that
/// [`learn_graph`](super::learn_graph) refuses.
pub fn check_graph(
    table: &NamedTable<'_>,
    arrows: &[(&str, &str)],
    options: &CheckOptions,
    control: &Control,
) -> Result<GraphCheck, Error> {
    let run = Run::new(control, options.time_limit);
    let screen = screened(table, 0, options.level, control)?;
    let (count, name) = (table.columns.len(), |at: usize| table.columns[at].name.clone());
    let is_named =
        table.marks(&Vec::from_iter(arrows.iter().flat_map(|&(a, b)| [a, b])), "arrows")?;
    let mut parents = vec![BTreeSet::new(); count];
    for &(source, target) in arrows {
        let [a, b] =
            [source, target].map(|n| table.columns.iter().take_while(|c| c.name != n).count());
        require!(
            !is_ancestor(&parents, b, a),
            "the arrow '{source}' -> '{target}' closes a cycle; give each edge one direction, \
             with no way back"
        );
        parents[b].insert(a);
    }

    let nodes = Node::of_columns(&screen, count, options.nulls, control)?;
    let reason = |at: usize| screen.unusable(at).filter(|_| !is_named[at]);
    let set_aside = Vec::from_iter((0..count).filter_map(|at| Some((name(at), reason(at)?))));
    let (kept, dummies) =
        (Vec::from_iter((0..count).filter(|&at| reason(at).is_none())), screen.dummies());
    require!(kept.len() > 1, "a graph needs at least two columns that vary");
    let is_claimed = |&(a, b): &(usize, usize)| {
        let are_dummies = |set: &Vec<usize>| set.len() > 2 && set.contains(&a) && set.contains(&b);
        let is_joined = parents[a].contains(&b) || parents[b].contains(&a);
        a < b && !is_joined && !dummies.iter().any(are_dummies)
    };
    let pairs = kept.iter().flat_map(|&a| kept.iter().map(move |&b| (a, b)));
    let pairs = Vec::from_iter(pairs.filter(is_claimed));

    control.begin(TESTING, Some(pairs.len()));
    let tester = Tester::new(screen, options.nulls);
    let tests = EdgeTests::new(&nodes, &tester, run);
    let test = |&(a, b): &(usize, usize)| {
        let mut given = Vec::from_iter(&parents[a] | &parents[b]);
        let mut outcome = tests.test(a, b, &given)?;
        // One end's parents may determine it. Those of an end that cannot cause the other suffice.
        for (own, other) in [(b, a), (a, b)] {
            let is_void = outcome.as_ref().is_some_and(|outcome| !outcome.is_informative);
            if is_void && !is_ancestor(&parents, own, other) {
                given = parents[own].iter().copied().collect();
                outcome = tests.test(a, b, &given)?;
            }
        }
        Ok(outcome.map(|outcome| (outcome, (a, b), given)))
    };
    let tested: Vec<_> = pairs.par_iter().map(test).collect::<Result<_, Error>>()?;
    control.check()?;
    let mut tested: Vec<(Significance, _, _)> = tested.into_iter().flatten().collect();
    let mut doubts = tester.screen.doubts.clone();
    doubts.extend(doubt_of_set_aside(&set_aside));
    add_doubts(&mut doubts, tested.iter().map(|test| &test.0));
    if tested.len() < pairs.len() {
        doubts.push(Doubt::time_limit(options.time_limit, TESTING, None));
    }

    tested.retain(|test| test.0.is_informative);
    tested.sort_by(|a, b| b.0.statistic.total_cmp(&a.0.statistic));
    let (mut claims, mut pvalue) = (Vec::new(), 0.0_f64);
    for (left, (outcome, (a, b), given)) in (1..=tested.len()).rev().zip(tested) {
        pvalue = pvalue.max(outcome.pvalue * left as f64).min(1.0);
        let given = given.into_iter().map(name).collect();
        claims.push(Claim { pair: (name(a), name(b)), given, pvalue });
    }
    let missing = claims.iter().filter(|claim| claim.pvalue <= options.level);
    Ok(GraphCheck {
        pvalue: claims.first().map_or(1.0, |claim| claim.pvalue),
        missing: missing.map(|claim| claim.pair.clone()).collect(),
        untested: pairs.len() - claims.len(),
        claims,
        rows: tester.screen.table.rows(),
        doubts,
    })
}
