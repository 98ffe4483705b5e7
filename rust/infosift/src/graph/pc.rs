//! PC-stable (Colombo and Maathuis 2014): removes each edge that some set of neighbours explains.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter::successors;

use rayon::prelude::*;

use super::constants::NOISE_FACTOR;
use super::edge_tests::{EdgeTests, Independence, separates};
use super::orders::Found;
use super::resamples::{Resample, Resamples, Votes};
use super::structure::{Knowledge, Pdag};
use crate::base::{Control, Error};
use crate::coding::{OnCopies, Screen, exact_coding};
use crate::mixed::{Nulls, Tester};

/// Two nodes, the lower first.
type Pair = (usize, usize);

#[derive(Clone)]
pub(super) struct Skeleton {
    /// For each edge, the weakest dependence that a test has left it.
    strengths: BTreeMap<Pair, f64>,
    /// For each pair that a test has parted, the given nodes.
    separators: BTreeMap<Pair, Vec<usize>>,
}

enum Verdict {
    Kept { strength: f64 },
    Parted { given: Vec<usize> },
}

/// Runs PC, and again on each resample from the edges that it left.
pub(crate) fn by_pc(
    level: f64,
    knowledge: &Knowledge,
    tests: &EdgeTests<'_>,
    resamples: &Resamples<'_>,
) -> Result<Found, Error> {
    let mut skeleton = Skeleton::of_pairs(level, knowledge, tests)?;
    let class = skeleton.class(level, knowledge, tests)?;
    let was_hurried = tests.run.is_over();
    let relearn = |Resample { rows, run, .. }: Resample<'_>| {
        let whole = &tests.tester.screen;
        let mut table = whole.table.take(&rows);
        table.columns.iter_mut().zip(&whole.features).for_each(|(c, f)| c.kind = Some(f.kind));
        table.groups.take_if(|groups| exact_coding(groups).levels < 2);
        let no_target = vec![false; table.columns.len()];
        let screen =
            Screen::new(Cow::Owned(table), &no_target, OnCopies::Ignore, &Control::default())?;
        let nodes = Vec::from_iter(tests.nodes.iter().map(|node| node.take(&rows)));
        let is_dropped = nodes.iter().any(|node| node.skipped.is_some());
        let tester = Tester::new(screen, if is_dropped { Nulls::Drop } else { Nulls::Category });
        let (tests, mut skeleton) = (EdgeTests::new(&nodes, &tester, run), skeleton.clone());
        skeleton.thin(0, level, knowledge, &tests)?;
        skeleton.class(level, knowledge, &tests)
    };
    let is_empty = skeleton.strengths.is_empty();
    let votes = if is_empty { Votes::default() } else { resamples.votes(usize::MAX, relearn)? };
    Ok(Found::new(votes.settle(&class.extension(0), &class, knowledge, |_, _| false), was_hurried))
}

fn is_required((a, b): Pair, knowledge: &Knowledge) -> bool {
    knowledge.requires(a, b) || knowledge.requires(b, a)
}

impl Skeleton {
    /// Tests each pair with nothing given.
    pub(super) fn of_pairs(
        level: f64,
        knowledge: &Knowledge,
        tests: &impl Independence,
    ) -> Result<Self, Error> {
        let nodes = knowledge.required.len();
        let pairs = (0..nodes).flat_map(|b| (0..b).map(move |a| (a, b)));
        let pairs: Vec<_> =
            pairs.filter(|&(a, b)| knowledge.allows(a, b) || knowledge.allows(b, a)).collect();
        let outcomes: Vec<_> =
            pairs.par_iter().map(|&(a, b)| tests.test(a, b, &[])).collect::<Result<_, _>>()?;
        let bonferroni = NOISE_FACTOR * level / pairs.len() as f64;
        let is_noise = outcomes.iter().flatten().all(|outcome| outcome.pvalue > bonferroni);

        let mut skeleton = Self { strengths: BTreeMap::new(), separators: BTreeMap::new() };
        for (pair, outcome) in pairs.into_iter().zip(outcomes) {
            match outcome {
                _ if is_required(pair, knowledge) => {
                    skeleton.strengths.insert(pair, f64::INFINITY);
                }
                Some(outcome) if is_noise || outcome.pvalue > level => {
                    skeleton.separators.insert(pair, Vec::new());
                }
                _ => skeleton.strengths.extend(outcome.map(|outcome| (pair, outcome.statistic))),
            }
        }
        Ok(skeleton)
    }

    /// Thins the edges and directs them. If the tests stop answering, the edges so far stay.
    pub(super) fn class(
        &mut self,
        level: f64,
        knowledge: &Knowledge,
        tests: &impl Independence,
    ) -> Result<Pdag, Error> {
        let nodes = knowledge.required.len();
        for size in 1..nodes {
            if !self.thin(size, level, knowledge, tests)? {
                break;
            }
        }
        let mut graph = Pdag::new(nodes, self.strengths.keys().copied(), knowledge);
        for (a, middle, b) in self.colliders(&graph, tests)? {
            graph.collide(a, middle, b);
        }
        graph.apply_meek_rules(|_, _| true);
        Ok(graph)
    }

    /// Tries the sets of one size on each edge, and says whether there was any to try.
    fn thin(
        &mut self,
        size: usize,
        level: f64,
        knowledge: &Knowledge,
        tests: &impl Independence,
    ) -> Result<bool, Error> {
        // Strong neighbours come first, as they are the likeliest to explain an edge.
        let mut edges = Vec::from_iter(self.strengths.clone());
        edges.sort_by(|one, other| other.1.total_cmp(&one.1));
        let mut causes = vec![Vec::new(); knowledge.required.len()];
        for (a, b) in edges.iter().flat_map(|&((a, b), _)| [(a, b), (b, a)]) {
            causes[b].extend(knowledge.allows(a, b).then_some(a));
        }
        edges.retain(|&(pair, _)| !is_required(pair, knowledge));

        let judge = |&((a, b), mut strength): &(Pair, f64)| {
            let sides = [(a, b), (b, a)].map(|(own, other)| {
                let mut side: Vec<_> =
                    causes[own].iter().copied().filter(|&c| c != other).collect();
                side.sort_by_key(|c| !causes[other].contains(c));
                side
            });
            let mut verdict = None;
            for given in sides.iter().flat_map(|side| subsets(side, size)) {
                let Some(outcome) = tests.test(a, b, &given)? else { return Ok(None) };
                if separates(&outcome, level) {
                    return Ok(Some(Verdict::Parted { given }));
                }
                strength = strength.min(outcome.statistic);
                verdict = Some(Verdict::Kept { strength });
            }
            Ok(verdict)
        };
        let verdicts: Vec<_> =
            edges.par_iter().with_max_len(1).map(judge).collect::<Result<_, Error>>()?;
        let any_tried = verdicts.iter().any(Option::is_some);
        for ((pair, _), verdict) in edges.into_iter().zip(verdicts) {
            match verdict {
                Some(Verdict::Kept { strength }) => self.strengths.extend([(pair, strength)]),
                Some(Verdict::Parted { given }) => {
                    self.strengths.remove(&pair);
                    self.separators.insert(pair, given);
                }
                None => {}
            }
        }
        Ok(any_tried)
    }

    /// The paths a – middle – b whose ends look more independent without the middle given than
    /// with it, the clearest first.
    fn colliders(
        &self,
        graph: &Pdag,
        tests: &impl Independence,
    ) -> Result<Vec<(usize, usize, usize)>, Error> {
        let triples = self.separators.iter().flat_map(|(&(a, b), separator)| {
            let middles = graph.neighbors(a).filter(move |&middle| graph.joins(b, middle));
            middles.map(move |middle| ((a, middle, b), separator))
        });
        let margin = |(triple @ (a, middle, b), given): (_, &Vec<usize>)| {
            let mut toggled: Vec<_> = given.iter().copied().filter(|&c| c != middle).collect();
            let was_given = toggled.len() < given.len();
            toggled.extend((!was_given).then_some(middle));
            let other = tests.test(a, b, &toggled)?.filter(|outcome| outcome.is_informative);
            let both = tests.test(a, b, given)?.zip(other);
            let margin = both.map_or(0.0, |(own, other)| (own.pvalue / other.pvalue).ln());
            Ok((if was_given { -margin } else { margin }, triple))
        };
        let mut margins: Vec<(f64, _)> =
            Vec::from_iter(triples).into_par_iter().map(margin).collect::<Result<_, Error>>()?;
        margins.retain(|&(margin, _)| margin > 0.0);
        margins.sort_by(|one, other| other.0.total_cmp(&one.0));
        Ok(margins.into_iter().map(|(_, triple)| triple).collect())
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
