//! From edges between nodes to edges between columns, each with its test and its strength.

use rayon::prelude::*;

use super::constants::CHECK_LEVEL;
use super::edge_tests::EdgeTests;
use super::effects::{Effect, effects};
use super::nodes::Node;
use super::orders::Found;
use super::structure::arrows;
use crate::base::Error;
use crate::coding::Kind;
use crate::mixed::{Nulls, Significance};

pub(super) const TESTING: &str = "testing edges";

/// An edge, directed as in the acyclic graph. It lacks what there was no time for.
pub(super) struct Link {
    pub(super) nodes: [usize; 2],
    pub(super) columns: [usize; 2],
    pub(super) outcome: Option<Significance>,
    pub(super) effect: Option<Effect>,
}

/// An edge of a category goes to each dummy that shows it, and at least to one.
pub(super) fn links(found: &Found, tests: &EdgeTests<'_>) -> Result<Vec<Link>, Error> {
    let (dag, nodes, run) = (&found.settled.dag, tests.nodes, tests.run);
    let arrows = Vec::from_iter(arrows(dag));
    run.control.begin(TESTING, Some(arrows.len()));
    let of_family = |child: usize| {
        let parents = Vec::from_iter(dag[child].iter().map(|&parent| &nodes[parent]));
        let place = |node: &usize| dag[child].iter().position(|parent| parent == node);
        let joint = found.interactions.get(child).into_iter().flatten();
        let joint = Vec::from_iter(joint.filter_map(|set| set.iter().map(place).collect()));
        (!parents.is_empty()).then(|| effects(&nodes[child], &parents, &joint, run))?
    };
    let families: Vec<_> = (0..dag.len()).into_par_iter().map(of_family).collect();

    let of_arrow = |&(parent, child): &(usize, usize)| {
        let others = Vec::from_iter(dag[child].iter().copied().filter(|&other| other != parent));
        let are_whole = nodes[parent].columns.len() + nodes[child].columns.len() == 2;
        let mut links = Vec::new();
        for &a in &nodes[parent].columns {
            for &b in &nodes[child].columns {
                let outcome = match found.outcomes.get(&(parent, child)).filter(|_| are_whole) {
                    Some(outcome) => Some(outcome.clone()),
                    None => tests.of_columns(&[a], &[b], &others)?,
                };
                links.push(Link { nodes: [parent, child], columns: [a, b], outcome, effect: None });
            }
        }
        let pvalue = |link: &Link| link.outcome.as_ref().map_or(1.0, |outcome| outcome.pvalue);
        links.sort_by(|a, b| pvalue(a).total_cmp(&pvalue(b)));
        let shown = links.partition_point(|link| pvalue(link) * links.len() as f64 <= CHECK_LEVEL);
        links.truncate(shown.max(1));
        for link in &mut links {
            let place = dag[child].partition_point(|&other| other < parent);
            link.effect = match are_whole {
                true => families[child].as_ref().map(|effects| effects[place]),
                false => effect_on(1, link, &others, tests),
            };
            // A curve may explain much one way round, and nothing the other.
            if let Some(effect) = link.effect.filter(|effect| effect.sign == 0)
                && !found.settled.drawn.has_arrow(parent, child)
            {
                let back = effect_on(0, link, &dag[parent], tests);
                let strength = back.map_or(0.0, |back| back.strength).max(effect.strength);
                link.effect = Some(Effect { strength, ..effect });
            }
            // A node that is joined to both may as well be a cause, and may then turn the sign.
            let drawn = &found.settled.drawn;
            let may_be_cause = |&node: &usize| {
                drawn.joins(node, parent)
                    && drawn.joins(node, child)
                    && !drawn.has_arrow(child, node)
            };
            let mut all = Vec::from_iter((0..dag.len()).filter(may_be_cause));
            all.retain(|node| !others.contains(node));
            if let Some(effect) =
                link.effect.as_ref().filter(|one| one.sign != 0 && !all.is_empty())
                && effect_on(1, link, &[&others[..], &all].concat(), tests)
                    .is_some_and(|other| other.sign == -effect.sign)
            {
                link.effect = Some(Effect { sign: 0, ..*effect });
            }
        }
        run.control.advance(1);
        Ok(links)
    };
    let links: Vec<_> = arrows.par_iter().map(of_arrow).collect::<Result<_, Error>>()?;
    Ok(links.into_iter().flatten().collect())
}

/// The effect on one end of a link of its other end, beside these nodes.
fn effect_on(end: usize, link: &Link, others: &[usize], tests: &EdgeTests<'_>) -> Option<Effect> {
    let dummies = [0, 1].map(|at| {
        let dummy =
            || Node::new(&tests.tester.screen, link.columns[at], Kind::Categorical, Nulls::Drop);
        (tests.nodes[link.nodes[at]].columns.len() > 1).then(dummy)
    });
    let ends = [0, 1].map(|at| dummies[at].as_ref().unwrap_or(&tests.nodes[link.nodes[at]]));
    let parents = others.iter().map(|&other| &tests.nodes[other]).chain([ends[1 - end]]);
    effects(ends[end], &Vec::from_iter(parents), &[], tests.run)?.pop()
}
