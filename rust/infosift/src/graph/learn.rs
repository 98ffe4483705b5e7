//! From a named table to its graph.

use std::borrow::Cow;

use super::constants::{CHECK_LEVEL, LEAST_ROWS, SEARCH_SHARE, STABLE_SHARE};
use super::edge_tests::{EdgeTests, add_doubts, separates};
use super::lags::lagged;
use super::links::{Link, TESTING, links};
use super::nodes::{Node, add_past, doubt_of_set_aside, usable};
use super::options::{Method, Options};
use super::orders::by_score;
use super::pc::by_pc;
use super::resamples::{RESAMPLING, Resamples, Settled};
use super::result::{Edge, Graph};
use super::scales::scales;
use super::score::is_pooled;
use super::structure::Knowledge;
use crate::base::{Control, Doubt, Error, Fault, Run, require};
use crate::coding::{Kind, NamedTable, OnCopies, Screen};
use crate::mixed::{Significance, Tester};

const MAX_COLUMNS: usize = 1000;
/// Counted rows are written out, up to this many values in all.
const MAX_COUNTED_VALUES: u64 = 50_000_000;
const SEARCHING: &str = "searching graphs";

/// Finds which columns depend on each other directly, and which way where that can be told.
///
/// Constant, duplicated and identifier columns are [set aside](Graph::set_aside). The table's
/// groups and counts are honoured, and copied or serial rows count for less.
///
/// # Errors
/// If fewer than two columns are usable, the table has weights, an infinity, fewer than 10 rows
/// or more than 1,000 columns with their lags, the options contradict each other, or the call is cancelled.
pub fn learn_graph(
    table: &NamedTable<'_>,
    options: &Options,
    control: &Control,
) -> Result<Graph, Error> {
    let run = Run::new(control, options.time_limit);
    let searching = run.share(SEARCH_SHARE);
    let mut screen = screened(table, options.lags, options.level, control)?;
    let (mut nodes, set_aside) = usable(&screen, options, control)?;
    let (least, needs) = match options.lags {
        0 => (2, "two columns that vary and differ"),
        _ => (1, "one column that varies"),
    };
    let reasons = set_aside.iter().take(8).map(|(name, why)| format!("; '{name}' {why}"));
    require!(
        table.columns.len() >= set_aside.len() + least,
        "a graph needs at least {needs}{}",
        String::from_iter(reasons)
    );
    let name = |&at: &usize| &*table.columns[at].name;
    let names = Vec::from_iter(nodes.iter().map(|node| node.columns.iter().map(name).collect()));
    let mut knowledge = Knowledge::new(&names, &set_aside, options)?;
    let are_preset = add_past(&mut nodes, &screen, options);
    let origins = Vec::from_iter(nodes[names.len()..].iter().map(|node| node.origin));
    knowledge.add_past(&origins, &are_preset);
    knowledge.keep_apart(&Vec::from_iter(nodes.iter().map(|node| node.category)));

    control.begin(SEARCHING, None);
    let early = searching.share(0.25);
    settle_kinds(&mut nodes, &mut screen, options, early);
    let was_hurried = early.is_over();
    let tester = Tester::new(screen, options.nulls);
    let mut tests = EdgeTests::new(&nodes, &tester, searching).with_pilot();
    let resamples = Resamples::new(&tests, options, run);
    let found = match options.method {
        Method::Score => by_score(&tests, &knowledge, &resamples, options.seed)?,
        Method::Pc => by_pc(options.level, &knowledge, &tests, &resamples)?,
    };
    tests.run = run;
    let mut links = links(&found, &tests)?;
    control.check()?;
    let has_features = options.method == Method::Score && nodes.iter().any(Node::is_numeric);
    // The checks may have ended before they came to an edge that neither test nor resamples support.
    links.retain(|&Link { nodes: [a, b], ref outcome, .. }| {
        let stability = found.votes.share(|class| class.joins(a, b));
        let is_unsupported =
            |(outcome, stability): (&Significance, f64)| match outcome.is_informative {
                true => stability < STABLE_SHARE && separates(outcome, CHECK_LEVEL),
                false => stability < 1.0 - STABLE_SHARE,
            };
        let is_idle = has_features && outcome.as_ref().zip(stability).is_some_and(is_unsupported);
        let is_of_units = nodes[a].lag > 0 && nodes[a].origin.is_none();
        !is_idle && !is_of_units
    });

    let named = |some: &[usize]| {
        let present = some.iter().filter_map(|&node| names.get(node));
        Vec::from_iter(present.flatten().map(|&name| name.to_owned()))
    };
    let stages = [
        (SEARCHING, was_hurried || found.was_hurried),
        (RESAMPLING, found.votes.was_hurried),
        (TESTING, links.iter().any(|link| link.outcome.is_none() || link.effect.is_none())),
    ];
    let cut_short = stages.into_iter().find_map(|(stage, is_cut)| is_cut.then_some(stage));
    let pooled = (0..names.len()).filter(|&at| has_features && is_pooled(&nodes[at], nodes.len()));
    let pooled = named(&Vec::from_iter(pooled));
    let mut doubts = tester.screen.doubts.clone();
    doubts.extend(doubt_of_set_aside(&set_aside));
    let pairs = (0..nodes.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let pairs = pairs.map(|(a, b)| (nodes[a].columns[0], nodes[b].columns[0]));
    let in_time = pairs.take_while(|_| options.lags == 0 && !run.is_over());
    doubts.extend(tester.screen.doubt_of_series(in_time));
    add_doubts(&mut doubts, links.iter().flat_map(|link| &link.outcome));
    // Whoever asks for lags knows that the rows are a series.
    doubts.retain(|doubt| options.lags == 0 || !matches!(doubt, Doubt::SerialRows { .. }));
    doubts.extend((!pooled.is_empty()).then(|| Doubt::Pooled { columns: pooled.clone() }));
    doubts.extend(cut_short.map(|stage| Doubt::time_limit(options.time_limit, stage, None)));

    let mut edges = Vec::from_iter(links.iter().map(|link| edge(link, &found, table)));
    edges.sort_by_key(|&(key, _)| key);
    let kinds =
        nodes[..names.len()].iter().flat_map(|node| node.columns.iter().map(|at| (at, node.kind)));
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|&(at, _)| at);
    let categories = (0..names.len()).filter(|&node| names[node].len() > 1);
    Ok(Graph {
        nodes: kinds.into_iter().map(|(at, kind)| (name(at).to_owned(), kind)).collect(),
        edges: edges.into_iter().map(|(_, edge)| edge).collect(),
        order: named(&found.order),
        lags: options.lags,
        resamples: found.votes.classes.len(),
        set_aside,
        dummies: categories.map(|node| named(&[node])).collect(),
        interchangeable: found.interchangeable.iter().map(|group| named(group)).collect(),
        pooled,
        rows: tester.screen.table.rows(),
        complete: cut_short.is_none(),
        doubts,
    })
}

/// Checks the table and the level, and screens the rows with their lags, or as they are counted.
pub(super) fn screened<'a>(
    table: &'a NamedTable<'a>,
    lags: usize,
    level: f64,
    control: &Control,
) -> Result<Screen<'a>, Error> {
    let (columns, rows) = (table.columns.len(), table.observations() as usize);
    require!(table.weights.is_none(), "a graph cannot be learned from weighted rows, only counted");
    require!(
        columns <= MAX_COLUMNS,
        "a graph may have at most {MAX_COLUMNS} columns, not {columns}; choose some"
    );
    require!(
        lags < MAX_COLUMNS / columns,
        "each lag is a copy of the {columns} columns, and a graph may have at most {MAX_COLUMNS} in \
         all; lower lags, or choose some columns"
    );
    require!(0.0 < level && level < 1.0, "level must be between 0 and 1, not {level}");
    if rows < LEAST_ROWS {
        return Err(Fault::TooFewRows { least: LEAST_ROWS, rows }.into());
    }
    let mut doubts = Vec::new();
    let table = if lags > 0 {
        Cow::Owned(lagged(table, lags, &mut doubts)?)
    } else if let Some(rows) = table.counted_rows(MAX_COUNTED_VALUES, "a graph")? {
        // Those repeats are neither copies nor a series.
        Cow::Owned(NamedTable { counts: None, series: Some(false), ..table.take(&rows) })
    } else {
        Cow::Borrowed(table)
    };
    let on_copies = if lags > 0 { OnCopies::Ignore } else { OnCopies::Drop };
    let no_target = vec![false; table.columns.len()];
    let mut screen = Screen::new(table, &no_target, on_copies, control)?;
    screen.doubts.splice(..0, doubts);
    for (at, column) in screen.table.columns.iter().enumerate().take(columns * (lags + 1)) {
        let is_numeric = screen.features[at % columns].kind == Kind::Numeric;
        require!(
            !(is_numeric && column.relative_floats().iter().any(|value| value.is_infinite())),
            "column '{}' holds an infinity; replace it with a number or a missing value",
            column.name
        );
    }
    Ok(screen)
}

/// Takes each ordinal column as a scale or as labels, in the score and in the tests alike.
fn settle_kinds(nodes: &mut [Node], screen: &mut Screen<'_>, options: &Options, run: Run<'_>) {
    let is_ordinal = |&at: &usize| match nodes[at].columns[..] {
        [column] => screen.features[column].kind == Kind::Ordinal && nodes[at].lag == 0,
        _ => false,
    };
    let scales = scales(nodes, &Vec::from_iter((0..nodes.len()).filter(is_ordinal)), run);
    for (at, node) in nodes.iter_mut().enumerate() {
        if scales.contains(&node.origin.unwrap_or(at)) {
            let scale = Node::new(screen, node.columns[0], Kind::Ordinal, options.nulls);
            *node = Node { lag: node.lag, origin: node.origin, ..scale };
        }
        let kind = if node.is_numeric() { Kind::Numeric } else { Kind::Categorical };
        node.columns.iter().for_each(|&column| screen.features[column].kind = kind);
    }
}

/// The link as the caller sees it, after its place among the edges.
fn edge(link: &Link, settled: &Settled, table: &NamedTable<'_>) -> ([usize; 3], Edge) {
    let ([mut from, mut to], count) = (link.nodes, table.columns.len());
    let ([mut source, mut target], lag) =
        (link.columns.map(|at| at % count), link.columns[0] / count);
    let directed = settled.drawn.has_arrow(from, to);
    if !directed && target < source {
        (from, to, source, target) = (to, from, target, source);
    }
    let outcome = link.outcome.as_ref().filter(|outcome| outcome.is_informative);
    let edge = Edge {
        source: table.columns[source].name.clone(),
        target: table.columns[target].name.clone(),
        directed,
        pvalue: outcome.map(|outcome| outcome.pvalue),
        lag,
        strength: link.effect.map(|effect| effect.strength),
        sign: link.effect.map(|effect| effect.sign),
        stability: settled.votes.share(|class| class.joins(from, to)),
        arrow_stability: settled.votes.share(|class| class.has_arrow(from, to)),
        reverse_stability: settled.votes.share(|class| class.has_arrow(to, from)),
    };
    ([source, target, lag], edge)
}
