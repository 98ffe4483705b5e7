//! From a named table to its graph.

use std::borrow::Cow;
use std::mem::discriminant;

use rayon::prelude::*;

use super::constants::{CHECK_LEVEL, LEAST_ROWS, SEARCH_SHARE};
use super::edge_tests::EdgeTests;
use super::nodes::{Node, SetAside, usable};
use super::options::{Method, Options};
use super::orders::{Scored, by_score};
use super::pc::pc;
use super::result::{Edge, Graph};
use super::scales::scales;
use super::structure::{Dag, Knowledge, Pdag, arrows};
use crate::base::{Control, Doubt, Error, Fault, Run, require};
use crate::coding::{Kind, NamedTable, OnCopies, Screen};
use crate::mixed::{Outcome, Tester};

const MAX_COLUMNS: usize = 1000;
/// Counted rows are written out, up to this many values in all.
const MAX_COUNTED_VALUES: u64 = 50_000_000;
const SEARCHING: &str = "searching graphs";
const TESTING: &str = "testing edges";

/// Finds which columns depend on each other directly, and which way where that can be told.
///
/// Constant, duplicated and identifier columns are [set aside](Graph::set_aside). The table's
/// groups and counts are honoured, and copied or serial rows count for less.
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
    let searching = run.share(SEARCH_SHARE);
    check(table, options)?;
    let no_target = vec![false; table.columns.len()];
    let mut screen = Screen::new(written_out(table)?, &no_target, OnCopies::Drop, control)?;
    let (mut nodes, set_aside) = usable(&screen, options, control)?;
    require!(table.columns.len() >= set_aside.len() + 2, "{}", too_few_nodes(&set_aside));
    let name = |&at: &usize| &*table.columns[at].name;
    let names = Vec::from_iter(nodes.iter().map(|node| node.columns.iter().map(name).collect()));
    let mut knowledge = Knowledge::new(&names, &set_aside, options)?;
    knowledge.keep_apart(&Vec::from_iter(nodes.iter().map(|node| node.category)));

    control.begin(SEARCHING, None);
    let early = searching.share(0.25);
    settle_kinds(&mut nodes, &mut screen, options, early);
    let was_hurried = early.is_over();
    let tester = Tester::new(screen, options.nulls);
    let mut tests = EdgeTests::new(&nodes, &tester, searching);
    let (found, class) = match options.method {
        Method::Score => {
            let found = by_score(&tests, &knowledge, options.seed)?;
            let class = Pdag::class_of(&found.dag, &knowledge);
            (found, class)
        }
        Method::Pc => {
            let class = pc(options.level, &knowledge, &tests)?;
            (Scored { dag: class.extension(0), ..Scored::default() }, class)
        }
    };
    let was_hurried = was_hurried || found.was_hurried || searching.is_over();
    tests.run = run;
    let links = links(&found.dag, &class, &tests)?;
    control.check()?;

    let named = |some: &[usize]| {
        Vec::from_iter(some.iter().flat_map(|&node| &names[node]).map(|&name| name.to_owned()))
    };
    let is_untested = links.iter().any(|link| link.outcome.is_none());
    let cut_short = if was_hurried { Some(SEARCHING) } else { is_untested.then_some(TESTING) };
    let pooled = named(&found.pooled);
    let mut doubts = doubts(&tests, &links, &set_aside);
    doubts.extend((!pooled.is_empty()).then(|| Doubt::Pooled { columns: pooled.clone() }));
    doubts.extend(cut_short.map(|stage| Doubt::time_limit(options.time_limit, stage, None)));

    let edge = |Link { ends: [source, target], directed, outcome }| Edge {
        source: name(&source).to_owned(),
        target: name(&target).to_owned(),
        directed,
        pvalue: outcome.filter(|found| found.is_informative).map(|found| found.pvalue),
    };
    let kinds = nodes.iter().flat_map(|node| node.columns.iter().map(|at| (at, node.kind)));
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|&(at, _)| at);
    let categories = (0..nodes.len()).filter(|&node| names[node].len() > 1);
    Ok(Graph {
        nodes: kinds.into_iter().map(|(at, kind)| (name(at).to_owned(), kind)).collect(),
        edges: links.into_iter().map(edge).collect(),
        set_aside,
        dummies: categories.map(|node| named(&[node])).collect(),
        interchangeable: found.interchangeable.iter().map(|group| named(group)).collect(),
        pooled,
        rows: tester.screen.table.rows(),
        complete: cut_short.is_none(),
        doubts,
    })
}

fn check(table: &NamedTable<'_>, options: &Options) -> Result<(), Error> {
    let (columns, rows, level) =
        (table.columns.len(), table.observations() as usize, options.level);
    require!(table.weights.is_none(), "a graph cannot be learned from weighted rows, only counted");
    require!(
        columns <= MAX_COLUMNS,
        "a graph may have at most {MAX_COLUMNS} columns, not {columns}; choose some"
    );
    require!(0.0 < level && level < 1.0, "level must be between 0 and 1, not {level}");
    if rows < LEAST_ROWS {
        return Err(Fault::TooFewRows { least: LEAST_ROWS, rows }.into());
    }
    Ok(())
}

/// Repeats each row as often as its count says. Those repeats are neither copies nor a series.
fn written_out<'a>(table: &'a NamedTable<'a>) -> Result<Cow<'a, NamedTable<'a>>, Error> {
    let Some(rows) = table.counted_rows(MAX_COUNTED_VALUES, "a graph")? else {
        return Ok(Cow::Borrowed(table));
    };
    Ok(Cow::Owned(NamedTable { counts: None, series: Some(false), ..table.take(&rows) }))
}

fn too_few_nodes(set_aside: &SetAside) -> String {
    let reasons = set_aside.iter().take(8).map(|(name, why)| format!("; '{name}' {why}"));
    format!("a graph needs at least two columns that vary and differ{}", String::from_iter(reasons))
}

/// Takes each ordinal column as a scale or as labels, in the score and in the tests alike.
fn settle_kinds(nodes: &mut [Node], screen: &mut Screen<'_>, options: &Options, run: Run<'_>) {
    let is_ordinal = |&at: &usize| match nodes[at].columns[..] {
        [column] => screen.features[column].kind == Kind::Ordinal,
        _ => false,
    };
    for at in scales(nodes, &Vec::from_iter((0..nodes.len()).filter(is_ordinal)), run) {
        nodes[at] = Node::new(screen, nodes[at].columns[0], Kind::Ordinal, options.nulls);
    }
    for node in nodes {
        let kind = if node.is_numeric() { Kind::Numeric } else { Kind::Categorical };
        node.columns.iter().for_each(|&column| screen.features[column].kind = kind);
    }
}

/// An edge between two columns, and its test if there was time for one.
struct Link {
    ends: [usize; 2],
    directed: bool,
    outcome: Option<Outcome>,
}

/// An edge of a category goes to each dummy that shows it, and at least to one.
fn links(dag: &Dag, class: &Pdag, tests: &EdgeTests<'_>) -> Result<Vec<Link>, Error> {
    let arrows = Vec::from_iter(arrows(dag));
    tests.run.control.begin(TESTING, Some(arrows.len()));
    let of_arrow = |&(parent, child): &(usize, usize)| {
        let others: Vec<_> = dag[child].iter().copied().filter(|&other| other != parent).collect();
        let (directed, mut links) = (class.has_arrow(parent, child), Vec::new());
        for &a in &tests.nodes[parent].columns {
            for &b in &tests.nodes[child].columns {
                let ends = if directed || a < b { [a, b] } else { [b, a] };
                links.push(Link {
                    ends,
                    directed,
                    outcome: tests.of_columns(&[a], &[b], &others)?,
                });
            }
        }
        let pvalue = |link: &Link| link.outcome.as_ref().map_or(1.0, |outcome| outcome.pvalue);
        links.sort_by(|a, b| pvalue(a).total_cmp(&pvalue(b)));
        let shown = links.partition_point(|link| pvalue(link) * links.len() as f64 <= CHECK_LEVEL);
        links.truncate(shown.max(1));
        tests.run.control.advance(1);
        Ok(links)
    };
    let links: Vec<_> = arrows.par_iter().map(of_arrow).collect::<Result<_, Error>>()?;
    let mut links = Vec::from_iter(links.into_iter().flatten());
    links.sort_unstable_by_key(|link| link.ends);
    Ok(links)
}

/// Those of the table, and the first of each kind from the tests behind the edges.
fn doubts(tests: &EdgeTests<'_>, links: &[Link], set_aside: &SetAside) -> Vec<Doubt> {
    let (screen, mut doubts) = (&tests.tester.screen, tests.tester.screen.doubts.clone());
    if !set_aside.is_empty() {
        let (columns, reasons) =
            set_aside.iter().map(|(n, why)| (n.clone(), why.to_string())).unzip();
        doubts.push(Doubt::SetAside { columns, reasons });
    }
    let columns = &Vec::from_iter(tests.nodes.iter().map(|node| node.columns[0]));
    let pairs = (0..columns.len()).flat_map(|a| (0..a).map(move |b| (columns[a], columns[b])));
    doubts.extend(screen.doubt_of_series(pairs.take_while(|_| !tests.run.is_over())));
    for doubt in links.iter().flat_map(|link| &link.outcome).flat_map(|outcome| &outcome.doubts) {
        if doubts.iter().all(|known| discriminant(known) != discriminant(doubt)) {
            doubts.push(doubt.clone());
        }
    }
    doubts
}
