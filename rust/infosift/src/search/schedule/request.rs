//! Checks a request, sets up the context and reads off the result.

use std::sync::OnceLock;

use super::sweeps::{Explore, Proof, Schedule};
use super::worker_pool::WorkerPool;
use crate::base::{Control, Error, Run, require};
use crate::count::{CountCache, EmptySet, KernelTables};
use crate::score::Terms;
use crate::search::constants::{MAX_K, MOST_POLISHED_SUBSETS};
use crate::search::options::{Dependency, Found, Method, Options};
use crate::search::state::{
    Branch, KthBest, Listed, SearchContext, SweepLimits, SweepTally, TopK, order_weight, rank,
};
use crate::table::Table;

const MAX_STARTS: usize = 4096;

/// Finds the best sets of columns for the table's target, on the current rayon pool.
///
/// Constant columns change no score and are left out, unless given. The list does not depend on
/// the threads, the order of the rows or the numbering of the codes.
///
/// # Errors
/// If an option is out of range, or the call is cancelled.
pub fn search(table: &Table<'_>, options: &Options, control: &Control) -> Result<Found, Error> {
    search_cached(table, options, control, &CountCache::default())
}

/// One of several searches of the table that the cache belongs to.
pub(crate) fn search_cached(
    table: &Table<'_>,
    options: &Options,
    control: &Control,
    cache: &CountCache,
) -> Result<Found, Error> {
    search_with(table, options, control, cache, &locally)
}

fn locally(pool: &WorkerPool<'_>, branches: Vec<Branch>, limits: SweepLimits<'_>) -> Vec<Branch> {
    pool.search(branches, limits)
}

pub(crate) fn search_with(
    table: &Table<'_>,
    options: &Options,
    control: &Control,
    cache: &CountCache,
    explore: &Explore<'_>,
) -> Result<Found, Error> {
    let request = Request::new(table, options, control, cache)?;
    let mut tally = SweepTally::default();
    let (sets, proof) = request.with_pool(KthBest::NONE, |pool| {
        let mut schedule = Schedule {
            pool,
            starts: &request.starts,
            candidates: &request.candidates,
            score: options.score,
            tolerance: options.tolerance,
            tally: &mut tally,
            explore,
        };
        let proof = match options.method {
            Method::Exact if options.minimal => schedule.minimal(),
            Method::Exact => schedule.exact(options.stop_early),
            Method::Beam { width, covered_size } => schedule.heuristic(width, covered_size),
        };
        // A pass that was cut short has not handed in its tally.
        tally.add(pool.take_tally());
        proof
    })?;
    let has_codings = table.variables.windows(2).any(|pair| pair[0] == pair[1]);
    let (sets, proof) = match options.method {
        Method::Beam { .. } if options.minimal || has_codings => {
            request.polish(sets, proof, &mut tally)?
        }
        _ => (sets, proof),
    };
    control.check()?;

    let mut lowest = f64::INFINITY;
    let dependencies: Vec<_> = (sets.into_iter())
        .map(|set| {
            // Tied scores may differ in their last digits, which must not show as disorder.
            lowest = lowest.min(set.score);
            Dependency { columns: set.columns.iter().map(|&c| c as usize).collect(), score: lowest }
        })
        .collect();
    let last = dependencies.last().map_or(0.0, |last| last.score);
    // The list may have risen past all that the tolerance ruled out.
    let forgone = tally.forgone.filter(|&forgone| rank(forgone) >= rank(last));
    let sure_size = if forgone.is_some() { request.starts[0].len() + 1 } else { usize::MAX };
    Ok(Found {
        dependencies,
        exact: proof.open.is_none() && forgone.is_none(),
        within_tolerance: proof.open.is_none(),
        proven_size: proof.size.min(sure_size),
        upper_bound: proof.open.into_iter().chain(forgone).fold(last, f64::max),
        next_size_seconds: proof.next_seconds,
        scored: tally.scored,
        pruned: tally.pruned,
    })
}

/// Options checked against a table.
pub(crate) struct Request<'a> {
    table: &'a Table<'a>,
    options: &'a Options,
    run: Run<'a>,
    cache: &'a CountCache,
    starts: Vec<Vec<u32>>,
    candidates: Vec<u32>,
    max_size: usize,
}

impl<'a> Request<'a> {
    pub(crate) fn new(
        table: &'a Table<'a>,
        options: &'a Options,
        control: &'a Control,
        cache: &'a CountCache,
    ) -> Result<Self, Error> {
        let run = Run::new(control, options.time_limit);
        require!(
            (1..=MAX_K).contains(&options.k),
            "k must be from 1 to {MAX_K}, not {}",
            options.k
        );
        let tolerance = options.tolerance;
        require!(
            (0.0..f64::INFINITY).contains(&tolerance),
            "tolerance must be a finite number that is 0 or more, not {tolerance}"
        );
        if let Method::Beam { width, .. } = options.method {
            require!(
                tolerance == 0.0,
                "only the exact method can keep a tolerance; drop one of them"
            );
            require!((1..=MAX_K).contains(&width), "width must be from 1 to {MAX_K}, not {width}");
        }
        let given = table.positions(&options.given)?;
        let mut given: Vec<_> = given.iter().map(|&column| table.variable(column)).collect();
        given.sort_unstable();
        given.dedup();
        let least_size = given.len().max(1);
        require!(
            options.max_size.is_none_or(|size| size >= least_size),
            "max_size must be at least {least_size}; it counts the given columns too"
        );

        let columns: Vec<u32> = (0..table.columns.len() as u32).collect();
        let (mut starts, mut candidates, mut variables) =
            (vec![Vec::new()], Vec::new(), given.len());
        for codings in table.by_variable(&columns) {
            if given.binary_search(&table.variable(codings[0])).is_ok() {
                require!(
                    starts.len() * codings.len() <= MAX_STARTS,
                    "the given columns can be coded in over {MAX_STARTS} ways; offer fewer codings"
                );
                let extend = |start: &Vec<u32>| {
                    codings.iter().map(|&c| [start, &[c][..]].concat()).collect::<Vec<_>>()
                };
                starts = starts.iter().flat_map(extend).collect();
            } else {
                let before = candidates.len();
                candidates.extend(codings.iter().filter(|&&column| table.levels(column) > 1.0));
                variables += usize::from(candidates.len() > before);
            }
        }
        let max_size = options.max_size.map_or(variables, |size| size.min(variables));
        Ok(Self { table, options, run, cache, starts, candidates, max_size })
    }

    /// Runs a job on a fresh list, and returns that list too.
    pub(crate) fn with_pool<T>(
        &self,
        kth_best: KthBest,
        job: impl FnOnce(&WorkerPool<'_>) -> T,
    ) -> Result<(Vec<Listed>, T), Error> {
        let Self { table, options, run, .. } = *self;
        let objective = options.score.fit(&table.class_rows, options.bound)?;
        let terms = Terms::new(&*objective, &table.class_rows);
        let kernel_tables =
            (!self.candidates.is_empty()).then(|| KernelTables::new(&terms)).flatten();
        let context = SearchContext {
            table,
            objective: &*objective,
            terms: &terms,
            kernel_tables: kernel_tables.as_ref(),
            atom_tables: &OnceLock::new(),
            empty_set: EmptySet::new(table, &terms),
            cache: self.cache,
            order_weights: &Vec::from_iter(table.columns.iter().map(|c| order_weight(c.levels()))),
            top_k: &TopK::new(options.k, kth_best),
            bound: options.bound,
            given: self.starts[0].len(),
            max_size: self.max_size,
            rounding: terms.rounding(),
            run,
        };
        let outcome = job(&WorkerPool::new(&context));
        Ok((context.top_k.sets(), outcome))
    }

    /// Searches exactly within each set of a beam, for its best codings or its minimal subsets.
    fn polish(
        &self,
        sets: Vec<Listed>,
        proof: Proof,
        tally: &mut SweepTally,
    ) -> Result<(Vec<Listed>, Proof), Error> {
        let minimal = self.options.minimal;
        let (polished, ()) = self.with_pool(KthBest::NONE, |pool| {
            let mut run = |candidates: &[u32]| {
                let mut schedule = Schedule {
                    pool,
                    starts: &self.starts,
                    candidates,
                    score: self.options.score,
                    tolerance: 0.0,
                    tally,
                    // The sets of a beam overlap, and so do those of the next beam.
                    explore: &|pool, branches, limits| {
                        locally(pool, branches, SweepLimits { may_recur: true, ..limits })
                    },
                };
                if minimal {
                    schedule.minimal()
                } else {
                    schedule.exact(false)
                };
            };
            if !minimal {
                sets.iter().for_each(|set| pool.context.top_k.offer(set.clone()));
            }
            for (position, set) in sets.iter().enumerate() {
                let within = |column: &u32| set.variables.contains(&self.table.variable(*column));
                if position > 0 && pool.context.is_over() {
                    break;
                }
                let candidates: Vec<_> = self.candidates.iter().copied().filter(within).collect();
                let variables = self.table.by_variable(&candidates);
                let subsets: f64 = variables.map(|codings| codings.len() as f64 + 1.0).product();
                if minimal || subsets <= MOST_POLISHED_SUBSETS {
                    run(&candidates);
                }
            }
        })?;
        // The beam pruned by a list that included sets which are not minimal.
        let highest =
            proof.open.into_iter().chain(sets.first().map(|set| set.score)).reduce(f64::max);
        let proof = if minimal { Proof::new(self.starts[0].len(), highest) } else { proof };
        Ok((polished, proof))
    }
}
