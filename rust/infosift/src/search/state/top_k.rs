//! The best sets so far, shared by all workers.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::search::constants::STEPS_PER_NAT;
use crate::table::Table;

pub(crate) fn rank(score: f64) -> f64 {
    // Adding zero turns −0 into 0, which `total_cmp` would tell apart.
    (score * STEPS_PER_NAT).round() + 0.0
}

/// A scored set. Better ones sort first: by score, then fewer columns, then by position.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Listed {
    pub(crate) score: f64,
    pub(crate) variables: Vec<u32>,
    pub(crate) columns: Vec<u32>,
}

impl Listed {
    pub(crate) fn new(table: &Table<'_>, mut columns: Vec<u32>, score: f64) -> Self {
        columns.sort_unstable();
        Self { score, variables: columns.iter().map(|&c| table.variable(c)).collect(), columns }
    }
}

impl Ord for Listed {
    fn cmp(&self, other: &Self) -> Ordering {
        (rank(other.score).total_cmp(&rank(self.score)))
            .then(self.columns.len().cmp(&other.columns.len()))
            .then_with(|| (&self.variables, &self.columns).cmp(&(&other.variables, &other.columns)))
    }
}

impl PartialOrd for Listed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Listed {}

/// The last of a full list. To enter, a set must outrank it, or tie with no more columns.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct KthBest {
    pub(crate) rank: f64,
    pub(crate) size: usize,
    /// Sets of up to this rank are passed over, although they may outrank the last.
    pub(crate) tolerated: f64,
}

impl KthBest {
    pub(crate) const NONE: Self =
        Self { rank: f64::NEG_INFINITY, size: usize::MAX, tolerated: f64::NEG_INFINITY };
}

pub(crate) struct TopK {
    k: usize,
    list: Mutex<List>,
    /// Counts changes of the k-th best, so that workers need the lock only after one.
    version: AtomicU64,
}

struct List {
    ranked: BTreeSet<Listed>,
    by_variables: HashMap<Vec<u32>, Listed>,
    kth_best: KthBest,
}

impl TopK {
    /// `kth_best` is one that is already known from elsewhere.
    pub(crate) fn new(k: usize, kth_best: KthBest) -> Self {
        let list = List { ranked: BTreeSet::new(), by_variables: HashMap::new(), kth_best };
        Self { k, list: Mutex::new(list), version: AtomicU64::new(0) }
    }

    fn lock(&self) -> MutexGuard<'_, List> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn version(&self) -> u64 {
        self.version.load(Relaxed)
    }

    pub(crate) fn kth_best(&self) -> KthBest {
        self.lock().kth_best
    }

    pub(crate) fn sets(&self) -> Vec<Listed> {
        self.lock().ranked.iter().cloned().collect()
    }

    /// From now on, passes over the sets that beat the present k-th best by at most `tolerance`.
    ///
    /// That level does not follow the k-th best, which rises at moments that depend on the threads.
    pub(crate) fn tolerate(&self, tolerance: f64) {
        // Each of two scores may be half a step from its rank.
        let steps = (tolerance * STEPS_PER_NAT).floor().min(f64::MAX) - 1.0;
        if steps > 0.0 {
            let kth_best = &mut self.lock().kth_best;
            kth_best.tolerated = kth_best.tolerated.max(kth_best.rank + steps);
            self.version.fetch_add(1, Relaxed);
        }
    }

    /// Whether the set is listed, in these or better codings.
    pub(crate) fn holds(&self, set: &Listed) -> bool {
        self.lock().by_variables.get(&set.variables).is_some_and(|listed| listed <= set)
    }

    pub(crate) fn offer(&self, set: Listed) {
        let List { ranked, by_variables, kth_best } = &mut *self.lock();
        if ranked.len() == self.k && ranked.last().is_some_and(|last| *last <= set) {
            return;
        }
        if let Some(other_coding) = by_variables.get(&set.variables) {
            if *other_coding <= set {
                return;
            }
            ranked.remove(other_coding);
        }
        by_variables.insert(set.variables.clone(), set.clone());
        ranked.insert(set);
        if ranked.len() > self.k
            && let Some(dropped) = ranked.pop_last()
        {
            by_variables.remove(&dropped.variables);
        }
        if ranked.len() == self.k
            && let Some(last) = ranked.last()
            && rank(last.score) >= kth_best.rank
        {
            (kth_best.rank, kth_best.size) = (rank(last.score), last.columns.len());
            self.version.fetch_add(1, Relaxed);
        }
    }
}
