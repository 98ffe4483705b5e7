//! From edges between nodes to edges between columns, each with its test and its strength.

use rayon::prelude::*;

use super::constants::CHECK_LEVEL;
use super::edge_tests::EdgeTests;
use super::effects::{Effect, effects};
use super::nodes::Node;
use super::resamples::Settled;
use super::structure::{arrows, without};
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
pub(super) fn links(found: &Settled, tests: &EdgeTests<'_>) -> Result<Vec<Link>, Error> {
    let (Settled { dag, drawn, .. }, nodes, run) = (found, tests.nodes, tests.run);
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
        let others = without(&dag[child], parent);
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
        let may_be_cause = |&node: &usize| {
            let is_joined = drawn.joins(node, parent) && drawn.joins(node, child);
            is_joined && !drawn.has_arrow(child, node) && !others.contains(&node)
        };
        let all = Vec::from_iter(others.iter().copied().chain((0..dag.len()).filter(may_be_cause)));
        for link in &mut links {
            let place = dag[child].partition_point(|&other| other < parent);
            let effect = match are_whole {
                true => families[child].as_ref().map(|effects| effects[place]),
                false => effect_on(1, link, &others, tests),
            };
            let Some(mut effect) = effect else { continue };
            if effect.sign == 0 && !drawn.has_arrow(parent, child) {
                // A curve may explain much one way round, and nothing the other.
                let back = effect_on(0, link, &dag[parent], tests);
                effect.strength = back.map_or(0.0, |back| back.strength).max(effect.strength);
            } else if effect.sign != 0 && all.len() > others.len() {
                // A node that is joined to both may as well be a cause, and may then turn the sign.
                let other = effect_on(1, link, &all, tests);
                if other.is_some_and(|other| other.sign == -effect.sign) {
                    effect.sign = 0;
                }
            }
            link.effect = Some(effect);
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
