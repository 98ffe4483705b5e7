//! PC-stable (Colombo and Maathuis 2014): removes each edge that some set of neighbours explains.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter::successors;

use rayon::prelude::*;

use self::Adjacency::{Joined, Parted};
use super::constants::NOISE_FACTOR;
use super::edge_tests::{EdgeTests, Independence, separates};
use super::resamples::{Resample, Resamples, Settled, Votes};
use super::structure::{Knowledge, Pdag, without};
use crate::base::{Control, Error};
use crate::coding::{OnCopies, Screen, exact_coding};
use crate::mixed::Tester;

#[derive(Clone)]
pub(super) struct Skeleton<'a> {
    level: f64,
    knowledge: &'a Knowledge,
    /// For each pair that was tested or is required, the lower node first.
    pairs: BTreeMap<(usize, usize), Adjacency>,
}

#[derive(Clone)]
enum Adjacency {
    /// With the weakest dependence that a test has left it.
    Joined {
        strength: f64,
    },
    Parted {
        given: Vec<usize>,
    },
}

/// Runs PC, and again on each resample from the edges that it left.
pub(crate) fn by_pc(
    level: f64,
    knowledge: &Knowledge,
    tests: &EdgeTests<'_>,
    resamples: &Resamples<'_>,
) -> Result<Settled, Error> {
    let mut skeleton = Skeleton::of_pairs(level, knowledge, tests)?;
    let class = skeleton.class(tests)?;
    let was_hurried = tests.run.is_over();
    let relearn = |Resample { rows, nodes, run, .. }: Resample<'_>| {
        let whole = &tests.tester.screen;
        let mut table = whole.table.take(&rows);
        table.columns.iter_mut().zip(&whole.features).for_each(|(c, f)| c.kind = Some(f.kind));
        table.groups.take_if(|groups| exact_coding(groups).levels < 2);
        let no_target = vec![false; table.columns.len()];
        let screen =
            Screen::new(Cow::Owned(table), &no_target, OnCopies::Ignore, &Control::default())?;
        let tester = Tester::new(screen, tests.tester.nulls);
        let (tests, mut skeleton) = (EdgeTests::new(&nodes, &tester, run), skeleton.clone());
        skeleton.thin(0, &tests)?;
        skeleton.class(&tests)
    };
    let is_empty = skeleton.edges().is_empty();
    let votes = if is_empty { Votes::default() } else { resamples.votes(usize::MAX, relearn)? };
    Ok(Settled {
        was_hurried,
        ..votes.settle(&class.extension(0), &class, knowledge, |_, _| false)
    })
}

fn is_required((a, b): (usize, usize), knowledge: &Knowledge) -> bool {
    knowledge.requires(a, b) || knowledge.requires(b, a)
}

impl<'a> Skeleton<'a> {
    /// Tests each pair with nothing given.
    pub(super) fn of_pairs(
        level: f64,
        knowledge: &'a Knowledge,
        tests: &impl Independence,
    ) -> Result<Self, Error> {
        let pairs = (0..knowledge.required.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let is_allowed = |&(a, b): &_| knowledge.allows(a, b) || knowledge.allows(b, a);
        let pairs = Vec::from_iter(pairs.filter(is_allowed));
        let outcomes: Vec<_> =
            pairs.par_iter().map(|&(a, b)| tests.test(a, b, &[])).collect::<Result<_, _>>()?;
        let bonferroni = NOISE_FACTOR * level / pairs.len() as f64;
        let is_noise = outcomes.iter().flatten().all(|outcome| outcome.pvalue > bonferroni);
        let pairs = pairs.into_iter().zip(outcomes).filter_map(|(pair, outcome)| {
            let adjacency = match outcome {
                _ if is_required(pair, knowledge) => Joined { strength: f64::INFINITY },
                Some(outcome) if is_noise || outcome.pvalue > level => Parted { given: Vec::new() },
                _ => Joined { strength: outcome?.statistic },
            };
            Some((pair, adjacency))
        });
        Ok(Self { level, knowledge, pairs: pairs.collect() })
    }

    /// Each with its strength.
    fn edges(&self) -> Vec<((usize, usize), f64)> {
        let edge = |(&pair, adjacency): (_, &Adjacency)| match *adjacency {
            Joined { strength } => Some((pair, strength)),
            Parted { .. } => None,
        };
        self.pairs.iter().filter_map(edge).collect()
    }

    /// Thins the edges and directs them. If the tests stop answering, the edges so far stay.
    pub(super) fn class(&mut self, tests: &impl Independence) -> Result<Pdag, Error> {
        let (nodes, mut size) = (self.knowledge.required.len(), 1);
        while size < nodes && self.thin(size, tests)? {
            size += 1;
        }
        let mut graph = Pdag::new(nodes, self.edges().into_iter().map(|e| e.0), self.knowledge);
        self.direct_colliders(&mut graph, tests)?;
        graph.apply_meek_rules(|_, _| true);
        Ok(graph)
    }

    /// Tries the sets of one size on each edge, and says whether there was any to try.
    fn thin(&mut self, size: usize, tests: &impl Independence) -> Result<bool, Error> {
        let (knowledge, mut edges) = (self.knowledge, self.edges());
        // Strong neighbours come first, as they are the likeliest to explain an edge.
        edges.sort_by(|one, other| other.1.total_cmp(&one.1));
        let mut causes = vec![Vec::new(); knowledge.required.len()];
        for (a, b) in edges.iter().flat_map(|&((a, b), _)| [(a, b), (b, a)]) {
            causes[b].extend(knowledge.allows(a, b).then_some(a));
        }
        edges.retain(|&(pair, _)| !is_required(pair, knowledge));

        let judge = |&((a, b), mut strength): &((usize, usize), f64)| {
            let sides = [(a, b), (b, a)].map(|(own, other)| {
                let mut side = without(&causes[own], other);
                side.sort_by_key(|c| !causes[other].contains(c));
                side
            });
            let mut verdict = None;
            for given in sides.iter().flat_map(|side| subsets(side, size)) {
                let Some(outcome) = tests.test(a, b, &given)? else { return Ok(None) };
                if separates(&outcome, self.level) {
                    return Ok(Some(((a, b), Parted { given })));
                }
                strength = strength.min(outcome.statistic);
                verdict = Some(((a, b), Joined { strength }));
            }
            Ok(verdict)
        };
        let verdicts: Vec<_> =
            edges.par_iter().with_max_len(1).map(judge).collect::<Result<_, Error>>()?;
        let any_tried = verdicts.iter().any(Option::is_some);
        self.pairs.extend(verdicts.into_iter().flatten());
        Ok(any_tried)
    }

    /// Directs the paths a – middle – b whose ends look more independent without the middle given
    /// than with it, the clearest first.
    fn direct_colliders(&self, graph: &mut Pdag, tests: &impl Independence) -> Result<(), Error> {
        let mut triples = Vec::new();
        for (&(a, b), adjacency) in &self.pairs {
            let Parted { given } = adjacency else { continue };
            let middles = graph.neighbors(a).filter(|&middle| graph.joins(b, middle));
            triples.extend(middles.map(|middle| ((a, middle, b), given)));
        }
        let margin = |(triple @ (a, middle, b), given): (_, &Vec<usize>)| {
            let (mut toggled, was_given) = (without(given, middle), given.contains(&middle));
            toggled.extend((!was_given).then_some(middle));
            let other = tests.test(a, b, &toggled)?.filter(|outcome| outcome.is_informative);
            let both = tests.test(a, b, given)?.zip(other);
            let margin = both.map_or(0.0, |(own, other)| (own.pvalue / other.pvalue).ln());
            Ok((if was_given { -margin } else { margin }, triple))
        };
        let mut margins: Vec<(f64, _)> =
            triples.into_par_iter().map(margin).collect::<Result<_, Error>>()?;
        margins.retain(|&(margin, _)| margin > 0.0);
        margins.sort_by(|one, other| other.0.total_cmp(&one.0));
        margins.into_iter().for_each(|(_, (a, middle, b))| graph.collide(a, middle, b));
        Ok(())
    }
}

/// The subsets of one size, those of the first items first.
fn subsets(items: &[usize], size: usize) -> impl Iterator<Item = Vec<usize>> + '_ {
    let first = (size <= items.len()).then(|| Vec::from_iter(0..size));
    let next = move |places: &Vec<usize>| {
        let limit = |at: usize| places.get(at + 1).copied().unwrap_or(items.len());
        let moved = (0..size).find(|&at| places[at] + 1 < limit(at))?;
        Some((0..moved).chain([places[moved] + 1]).chain(places[moved + 1..].to_vec()).collect())
    };
    successors(first, next).map(|places| places.into_iter().map(|place| items[place]).collect())
}
