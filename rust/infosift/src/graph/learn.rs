//! From a named table to its graph.

use rayon::prelude::*;

use super::edge_tests::{EdgeTests, Independence};
use super::nodes::{Node, SetAside, usable};
use super::options::{Method, Options};
use super::orders::{Scored, by_score};
use super::pc::pc;
use super::result::{Edge, Graph};
use super::structure::{Dag, Knowledge, Pdag, arrows};
use crate::base::Run;
use crate::base::{Control, Error, Fault, require};
use crate::coding::{Kind, NamedTable};

const MAX_COLUMNS: usize = 1000;
const LEAST_ROWS: usize = 10;
/// The share of the time limit for the search. The rest is for the edges' p-values.
const SEARCH_SHARE: f64 = 0.9;

/// Finds which columns depend on each other directly, and which way where that can be told.
///
/// Constant, duplicated and identifier columns are [set aside](Graph::set_aside). A missing value
/// is a category of its own, but a test leaves out the rows in which a given column has none.
///
/// # Errors
/// If fewer than two columns are usable, the table has weights, an infinity, fewer than 10 rows
/// or more than 1,000 columns, the options contradict each other, or the call is cancelled.
pub fn learn_graph(
    table: &NamedTable<'_>,
    options: &Options,
    control: &Control,
) -> Result<Graph, Error> {
    let run = Run::new(control, options.time_limit);
    check(table, options)?;
    let (nodes, set_aside, repeated_share) = usable(table, control)?;
    require!(nodes.len() >= 2, "{}", too_few_nodes(&set_aside));
    let names: Vec<_> = nodes.iter().map(|node| node.name).collect();
    let knowledge = Knowledge::new(&names, &set_aside, options)?;

    let searching = run.share(SEARCH_SHARE);
    let mut tests = EdgeTests::new(&nodes, searching)?;
    let (found, class) = match options.method {
        Method::Score => {
            let found = by_score(&nodes, &knowledge, &tests, options.seed, searching)?;
            let class = Pdag::class_of(&found.dag, &knowledge);
            (found, class)
        }
        Method::Pc { level } => {
            let class = pc(level, &knowledge, &tests)?;
            (Scored { dag: class.extension(0), ..Scored::default() }, class)
        }
    };
    let was_hurried = found.was_hurried || searching.is_over();
    tests.run = run;
    let (edges, tested): (_, Vec<_>) =
        edges(&found.dag, &class, &names, &tests)?.into_iter().unzip();
    let are_all_tested = tested.into_iter().all(|was_tested| was_tested);
    control.check()?;

    let named = |nodes: &Vec<usize>| nodes.iter().map(|&node| names[node].to_owned()).collect();
    let kind = |node: &Node<'_>| if node.is_numeric() { Kind::Numeric } else { Kind::Categorical };
    Ok(Graph {
        nodes: nodes.iter().map(|node| (node.name.to_owned(), kind(node))).collect(),
        complete: !was_hurried && are_all_tested,
        edges,
        set_aside,
        interchangeable: found.interchangeable.iter().map(named).collect(),
        pooled: named(&found.pooled),
        repeated_share,
        serial: nodes
            .iter()
            .filter(|node| node.drifts())
            .map(|node| node.name.to_owned())
            .collect(),
    })
}

fn check(table: &NamedTable<'_>, options: &Options) -> Result<(), Error> {
    let (columns, rows) = (table.columns.len(), table.rows());
    require!(
        table.weights.is_none() && table.counts.is_none(),
        "a graph cannot be learned from weighted rows; repeat them"
    );
    require!(
        columns <= MAX_COLUMNS,
        "a graph may have at most {MAX_COLUMNS} columns, not {columns}; choose some"
    );
    if let Method::Pc { level } = options.method {
        require!(0.0 < level && level < 1.0, "level must be between 0 and 1, not {level}");
    }
    if rows < LEAST_ROWS {
        return Err(Fault::TooFewRows { least: LEAST_ROWS, rows }.into());
    }
    Ok(())
}

fn too_few_nodes(set_aside: &SetAside) -> String {
    let reasons = set_aside.iter().take(8).map(|(name, why)| format!("; '{name}' {why}"));
    format!("a graph needs at least two columns that vary and differ{}", String::from_iter(reasons))
}

/// Each edge, and whether there was time to test it.
fn edges(
    dag: &Dag,
    class: &Pdag,
    names: &[&str],
    tests: &impl Independence,
) -> Result<Vec<(Edge, bool)>, Error> {
    let ends =
        |&(a, b): &(usize, usize)| if class.has_arrow(a, b) || a < b { (a, b) } else { (b, a) };
    let mut arrows = Vec::from_iter(arrows(dag));
    arrows.sort_unstable_by_key(ends);
    let edge = |arrow @ &(parent, child): &(usize, usize)| {
        let others: Vec<_> = dag[child].iter().copied().filter(|&other| other != parent).collect();
        let (source, target) = ends(arrow);
        let outcome = tests.test(parent, child, &others)?;
        let edge = Edge {
            source: names[source].to_owned(),
            target: names[target].to_owned(),
            directed: class.has_arrow(parent, child),
            pvalue: outcome.filter(|found| found.is_informative).map(|found| found.pvalue),
        };
        Ok((edge, outcome.is_some()))
    };
    arrows.par_iter().map(edge).collect()
}
