//! Forecasts the work of a search from a sample of its tree.
//!
//! This is Knuth's estimate with all probes taken down together and drawn anew at each size, as in
//! Rubinstein's stochastic enumeration. It rests on exact sums and fixed prices alone, so no clock,
//! thread count or kernel changes it.

use std::collections::BTreeMap;

use rand::Rng;
use rayon::prelude::*;

use super::worker_pool::WorkerPool;
use crate::base::Stream;
use crate::search::constants::prices;
use crate::search::dfs::Worker;
use crate::search::state::{Branch, Child, Scores};
use crate::table::{MOST_PLANE_LEVELS, Table};

/// The price of a search up to each size, from two more than the given columns on.
pub(super) struct Forecast {
    first_size: usize,
    seconds: Vec<f64>,
}

impl Forecast {
    /// Goes no further than the first size beyond the pairs that costs more than `most` seconds.
    pub(super) fn new(pool: &WorkerPool<'_>, roots: &[Branch], most: f64) -> Self {
        let (context, rng) = (pool.context, &mut Stream::Probes.open(0));
        let probe = |branch: &Branch, weight| pool.with_worker(|w| Probe::new(w, branch, weight));
        let mut probes: Vec<_> = roots.iter().map(|root| probe(root, 1.0)).collect();
        let columns = Vec::from_iter(roots[0].children.iter().map(|child| child.column));
        let count = (prices::PROBE_SECONDS / price_of_children(context.table, &columns))
            .clamp(prices::FEWEST_BRANCHES, prices::MOST_BRANCHES) as usize;

        let (first_size, mut seconds, mut above) = (context.given + 2, Vec::new(), 0.0);
        for size in first_size..=context.max_size {
            let total = |price: fn(&LeadPrice) -> f64| -> f64 {
                probes.iter().map(|p| p.weight * p.leads.iter().map(price).sum::<f64>()).sum()
            };
            let up_to_size = above + total(|lead| lead.as_last);
            seconds.push(up_to_size);
            above += total(|lead| lead.as_inner);
            let drawn = draw(&probes, count, rng.random());
            let is_enough = up_to_size > most && size > first_size;
            if is_enough || size == context.max_size || drawn.is_empty() || context.is_over() {
                break;
            }
            let descend = |&(from, lead, weight): &(&Probe, usize, f64)| {
                let open =
                    |worker: &mut Worker<'_>| worker.open(&from.branch, lead, Scores::Unlisted);
                probe(&pool.with_worker(open), weight)
            };
            probes = drawn.par_iter().map(descend).collect();
        }
        Self { first_size, seconds }
    }

    /// Of the whole search, or of a part that is already too much.
    pub(super) fn whole(&self) -> f64 {
        self.seconds.last().copied().unwrap_or(0.0)
    }

    pub(super) fn up_to(&self, size: usize) -> f64 {
        let at = size.saturating_sub(self.first_size);
        self.seconds.get(at).copied().unwrap_or(self.whole())
    }

    /// The largest size that costs at most this much. Single columns are always within.
    pub(super) fn size_within(&self, most: f64) -> usize {
        self.first_size - 1 + self.seconds.iter().take_while(|&&seconds| seconds <= most).count()
    }
}

/// Of scoring one small set with each of these columns added.
pub(super) fn price_of_children(table: &Table<'_>, columns: &[u32]) -> f64 {
    let rows = table.rows() as f64;
    price_of_parent(rows) + columns.len() as f64 * (prices::SET + rows * prices::SET_ROW)
}

fn price_of_parent(rows: f64) -> f64 {
    prices::PARENT + rows * prices::PARENT_ROW
}

/// A set of the tree, which stands for `weight` sets of its size.
struct Probe {
    branch: Branch,
    leads: Vec<LeadPrice>,
    weight: f64,
}

/// The children of a lead: their number, and their price as the largest sets or as parents in turn.
#[derive(Default)]
struct LeadPrice {
    children: f64,
    as_last: f64,
    as_inner: f64,
}

impl Probe {
    fn new(worker: &mut Worker<'_>, Branch { parent, children, .. }: &Branch, weight: f64) -> Self {
        let (table, mut children) = (worker.context.table, children.to_vec());
        worker.arrange_afresh(parent, &mut children);
        let (rows, classes) = (table.rows() as f64, table.target.levels() as f64);
        let may_merge = parent.len() >= prices::LEAST_MERGED_SIZE && !children.is_empty();
        let merged = may_merge.then(|| worker.merged_rows(&children)).flatten();
        let merged = merged.map_or(rows, |merged| merged as f64);
        let mut later_by_levels = BTreeMap::<usize, f64>::new();
        let price = |child: &Child| {
            let (mut lead, own) = (LeadPrice::default(), table.levels(child.column));
            let cells = table.cells(parent) * own;
            let groups = (cells * classes).min(merged);
            let suits_planes = groups <= prices::MOST_PLANE_GROUPS
                && groups / own * prices::ROWS_PER_PLANE_GROUP <= rows
                && own <= MOST_PLANE_LEVELS as f64;
            for (&values, &count) in &later_by_levels {
                let (levels, size) = (values as f64, parent.len() + 2);
                if child.ceiling < worker.threshold.demand(size, cells * levels, f64::INFINITY) {
                    continue;
                }
                let entries = groups * levels.min(rows.sqrt());
                let slowdown = if entries > prices::CACHED_ENTRIES { 2.0 } else { 1.0 };
                let (mut inner, mut last) =
                    (prices::SET + merged * prices::SET_ROW * slowdown, f64::INFINITY);
                if table.weights.is_none() && values <= MOST_PLANE_LEVELS {
                    let slowdown = if rows > prices::CACHED_ROWS { 4.0 } else { 1.0 };
                    inner = inner.min(prices::SET + rows * prices::LANE_ROW * levels * slowdown);
                    if suits_planes {
                        let counting = rows * prices::PLANES_ROW * (own - 1.0) * (levels - 1.0);
                        last = prices::PLANES_SET + prices::PLANES_ENTRY * entries + counting;
                    }
                }
                lead.children += count;
                lead.as_inner += count * (inner + prices::ENTRY * entries);
                lead.as_last += count * (inner.min(last) + prices::ENTRY * entries);
            }
            if lead.children > 0.0 {
                lead.as_inner += price_of_parent(merged);
                lead.as_last += price_of_parent(merged);
            }
            *later_by_levels.entry(own as usize).or_default() += 1.0;
            lead
        };
        let mut leads: Vec<_> = children.iter().rev().map(price).collect();
        leads.reverse();
        Self { branch: Branch::whole(parent, &children), leads, weight }
    }
}

/// Up to `count` leads with their weights, by systematic sampling from `offset`, which is below 1.
/// A lead's chance follows the pairs of its children, as the next size does.
fn draw(probes: &[Probe], count: usize, offset: f64) -> Vec<(&Probe, usize, f64)> {
    let leads = probes.iter().flat_map(|probe| {
        let pairs = probe.leads.iter().map(|lead| lead.children * (lead.children - 1.0));
        pairs.enumerate().filter(|&(_, pairs)| pairs > 0.0).map(move |(at, n)| (probe, at, n))
    });
    let total: f64 = leads.clone().map(|(probe, _, pairs)| probe.weight * pairs).sum();
    let (step, mut passed) = (total / count as f64, offset);
    let take = |(probe, at, pairs): (_, _, f64)| {
        let (Probe { weight, .. }, before): (&Probe, _) = (probe, passed.floor());
        passed += weight * pairs / step;
        let times = passed.floor() - before;
        (times > 0.0).then_some((probe, at, times * step / pairs))
    };
    leads.filter_map(take).collect()
}
