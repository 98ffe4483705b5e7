//! Checks a request, sets up the context and reads off the result.

use std::sync::OnceLock;

use super::sweeps::{Explore, Proof, Schedule};
use crate::base::{Control, Error, Run, require};
use crate::count::{CountCache, EmptySet, KernelTables};
use crate::score::Terms;
use crate::search::constants::{MAX_K, MOST_POLISHED_SUBSETS};
use crate::search::options::{Dependency, Found, Method, Options};
use crate::search::state::{KthBest, SearchContext, SweepLimits, TopK, order_weight, rank};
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
    search_with(table, options, control, &CountCache::default(), None)
}

/// One of several searches of the table that the cache belongs to. Its long passes may be done
/// `elsewhere`.
pub(crate) fn search_with(
    table: &Table<'_>,
    options: &Options,
    control: &Control,
    cache: &CountCache,
    elsewhere: Option<&Explore<'_>>,
) -> Result<Found, Error> {
    let explore = elsewhere.unwrap_or(&|pool, branches, limits| pool.search(branches, limits));
    let has_codings = table.variables.windows(2).any(|pair| pair[0] == pair[1]);
    let found = with_context(table, options, control, cache, KthBest::NONE, |context| {
        let mut schedule = Schedule::new(context, explore);
        let proof = schedule.run(options.method);
        match options.method {
            Method::Beam { .. } if options.minimal || has_codings => polish(schedule, proof),
            _ => found(&schedule, proof),
        }
    })?;
    control.check()?;
    Ok(found)
}

fn found(Schedule { context, tally, .. }: &Schedule<'_>, proof: Proof) -> Found {
    let mut lowest = f64::INFINITY;
    let dependencies: Vec<_> = (context.top_k.sets().into_iter())
        .map(|set| {
            // Tied scores may differ in their last digits, which must not show as disorder.
            lowest = lowest.min(set.score);
            Dependency { columns: set.columns.iter().map(|&c| c as usize).collect(), score: lowest }
        })
        .collect();
    let last = dependencies.last().map_or(0.0, |last| last.score);
    // The list may have risen past all that the tolerance ruled out.
    let forgone = tally.forgone.filter(|&forgone| rank(forgone) >= rank(last));
    let sure_size = if forgone.is_some() { context.given + 1 } else { usize::MAX };
    Found {
        dependencies,
        exact: proof.open.is_none() && forgone.is_none(),
        within_tolerance: proof.open.is_none(),
        proven_size: proof.size.min(sure_size),
        upper_bound: proof.open.into_iter().chain(forgone).fold(last, f64::max),
        next_size_seconds: proof.next_seconds,
        scored: tally.scored,
        pruned: tally.pruned,
    }
}

/// Checks the options against the table, and runs a job on a list that starts from `kth_best`.
pub(crate) fn with_context<T>(
    table: &Table<'_>,
    options: &Options,
    control: &Control,
    cache: &CountCache,
    kth_best: KthBest,
    job: impl FnOnce(&SearchContext<'_>) -> T,
) -> Result<T, Error> {
    let run = Run::new(control, options.time_limit);
    require!((1..=MAX_K).contains(&options.k), "k must be from 1 to {MAX_K}, not {}", options.k);
    let tolerance = options.tolerance;
    require!(
        (0.0..f64::INFINITY).contains(&tolerance),
        "tolerance must be a finite number that is 0 or more, not {tolerance}"
    );
    if let Method::Beam { width, .. } = options.method {
        require!(tolerance == 0.0, "only the exact method can keep a tolerance; drop one of them");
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
    let (mut starts, mut candidates, mut variables) = (vec![Vec::new()], Vec::new(), given.len());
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

    let objective = options.score.fit(&table.class_rows, options.bound)?;
    let terms = Terms::new(&*objective, &table.class_rows);
    let kernel_tables = (!candidates.is_empty()).then(|| KernelTables::new(&terms)).flatten();
    Ok(job(&SearchContext {
        table,
        options,
        objective: &*objective,
        terms: &terms,
        kernel_tables: kernel_tables.as_ref(),
        atom_tables: &OnceLock::new(),
        empty_set: EmptySet::new(table, &terms),
        cache,
        order_weights: &Vec::from_iter(table.columns.iter().map(|c| order_weight(c.levels()))),
        top_k: &TopK::new(options.k, kth_best),
        starts: &starts,
        candidates: &candidates,
        given: given.len(),
        max_size: options.max_size.map_or(variables, |size| size.min(variables)),
        run,
    }))
}

/// Searches exactly within each set of a beam, for its best codings or its minimal subsets.
fn polish(Schedule { context: beam, pool, tally, .. }: Schedule<'_>, proof: Proof) -> Found {
    // Its workers serve the beam's list, and their buffers are large.
    drop(pool);
    let (table, sets, minimal) = (beam.table, beam.top_k.sets(), beam.options.minimal);
    let top_k = &TopK::new(beam.options.k, KthBest::NONE);
    let context = SearchContext { top_k, ..beam.on(table) };
    // The sets of a beam overlap, and so do those of the next beam.
    let mut schedule = Schedule::new(&context, &|pool, branches, limits| {
        pool.search(branches, SweepLimits { may_recur: true, ..limits })
    });
    if !minimal {
        sets.iter().for_each(|set| top_k.offer(set.clone()));
    }
    for (position, set) in sets.iter().enumerate() {
        let within = |column: &u32| set.variables.contains(&table.variable(*column));
        if position > 0 && context.is_over() {
            break;
        }
        schedule.candidates = context.candidates.iter().copied().filter(within).collect();
        let variables = table.by_variable(&schedule.candidates);
        let subsets: f64 = variables.map(|codings| codings.len() as f64 + 1.0).product();
        if minimal || subsets <= MOST_POLISHED_SUBSETS {
            schedule.run(Method::Exact);
        }
    }
    schedule.tally.add(tally);
    // The beam pruned by a list that included sets which are not minimal.
    let highest = proof.open.into_iter().chain(sets.first().map(|set| set.score)).reduce(f64::max);
    found(&schedule, if minimal { Proof::new(context.given, highest) } else { proof })
}
