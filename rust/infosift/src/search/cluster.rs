//! Shares a search among machines. The Python package supplies the transport; this is no public
//! interface.
//!
//! A job is some branches and the k-th best score. It runs for a short while and reports its best
//! sets and what it left undone, so no subtree is too large. A stale score costs time only, and a
//! job that is run twice reports the same sets.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::discover::{CodedTable, DiscoverOptions, Discovery, Roles, search_roles};
use super::options::{Found, Options};
use super::schedule::{Explore, WorkerPool, search_with, with_context};
use super::state::{Branch, KthBest, Listed, SweepLimits, SweepTally};
use crate::base::{Control, Error};
use crate::coding::NamedTable;
use crate::count::CountCache;
use crate::table::Table;

/// Work that is over within this time is not worth sending.
const LOCAL_TIME: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 100 });
const JOB_TIME: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 500 });
/// A job runs at least this many times as long as it took to set up.
const JOB_TO_SETUP: u32 = 10;

/// Carries jobs to [`run_job`] and brings the reports back. On a failure it cancels the search.
pub trait Transport {
    /// How many jobs can run at once.
    fn slots(&self) -> usize;
    /// Starts a job.
    fn submit(&self, job: Vec<u8>);
    /// Waits a moment for any job's report.
    fn receive(&self) -> Option<Vec<u8>>;
}

#[derive(Serialize, Deserialize)]
struct Job {
    id: u64,
    branches: Vec<Branch>,
    kth_best: KthBest,
    size_limit: usize,
    smaller: Option<Vec<Listed>>,
    time_left: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
struct Report {
    id: u64,
    sets: Vec<Listed>,
    left_over: Vec<Branch>,
    tally: SweepTally,
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("plain data always encodes")
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes)
        .map_err(|_| Error::Input("install the same version of infosift on every worker".into()))
}

/// Like [`search`](super::search), with the long passes done through `transport`.
pub fn search(
    table: &Table<'_>,
    options: &Options,
    control: &Control,
    transport: &dyn Transport,
) -> Result<Found, Error> {
    let dispatcher = Dispatcher { transport, jobs_sent: Cell::new(0), failure: Cell::new(None) };
    let explore: &Explore<'_> =
        &|pool, branches, limits| dispatcher.explore(pool, branches, limits);
    let found = search_with(table, options, control, &CountCache::default(), Some(explore));
    dispatcher.failure.take().map_or(found, Err)
}

/// Like [`discover`](super::discover). `connect` gets what every job needs beside its own bytes.
pub fn discover<T: Transport>(
    table: &NamedTable<'_>,
    target: &[&str],
    options: &DiscoverOptions,
    control: &Control,
    connect: impl FnOnce(Vec<u8>) -> T,
) -> Result<Discovery, Error> {
    let roles = Roles::new(table, target, options.clone(), control)?;
    let (discovery, ..) = search_roles(&roles, |coded, table, options| {
        search(table, options, control, &connect(encode(&(coded, options))))
    })?;
    Ok(discovery)
}

/// A worker's copy of what [`discover`] shares.
#[derive(Deserialize)]
pub struct Shared(CodedTable<'static>, Options);

impl Shared {
    /// Reads the bytes that `connect` was given.
    pub fn new(bytes: &[u8]) -> Result<Self, Error> {
        decode(bytes)
    }

    /// As [`run_job`].
    pub fn run_job(&self, control: &Control, job: &[u8]) -> Result<Vec<u8>, Error> {
        run_job(&self.0.table()?, &self.1, control, job)
    }
}

/// Does one job of a search with the same table and options, and returns its report.
pub fn run_job(
    table: &Table<'_>,
    options: &Options,
    control: &Control,
    job: &[u8],
) -> Result<Vec<u8>, Error> {
    let (started, job) = (Instant::now(), decode::<Job>(job)?);
    let options = Options { time_limit: None, ..options.clone() };
    let cache = CountCache::default();
    let report = with_context(table, &options, control, &cache, job.kth_best, |context| {
        let time = JOB_TIME.max(started.elapsed() * JOB_TO_SETUP);
        let pause_at = Some(Instant::now() + job.time_left.map_or(time, |left| left.min(time)));
        let limits = SweepLimits {
            pause_at,
            smaller: job.smaller.as_deref(),
            ..SweepLimits::up_to(job.size_limit)
        };
        let pool = WorkerPool::new(context);
        let left_over = pool.search(job.branches, limits);
        Report { id: job.id, sets: context.top_k.sets(), left_over, tally: pool.take_tally() }
    })?;
    control.check()?;
    Ok(encode(&report))
}

struct Dispatcher<'a> {
    transport: &'a dyn Transport,
    jobs_sent: Cell<u64>,
    failure: Cell<Option<Error>>,
}

impl Dispatcher<'_> {
    fn explore(
        &self,
        pool: &WorkerPool<'_>,
        branches: Vec<Branch>,
        limits: SweepLimits<'_>,
    ) -> Vec<Branch> {
        let (context, soon) = (pool.context, Instant::now() + LOCAL_TIME);
        let pause_at = Some(limits.pause_at.map_or(soon, |at| at.min(soon)));
        let mut waiting = pool.search(branches, SweepLimits { pause_at, ..limits });
        let mut running = HashMap::new();
        let stop_at = limits.pause_at.into_iter().chain(context.run.deadline).min();
        while !context.is_over() {
            let time_left = stop_at.map(|at| at.saturating_duration_since(Instant::now()));
            let paused = time_left.is_some_and(|left| left.is_zero());
            if running.is_empty() && (paused || waiting.is_empty()) {
                break;
            }
            // A second job for each slot hides the time that messages take.
            let wanted = 2 * self.transport.slots().max(1);
            while !paused && running.len() < wanted && !waiting.is_empty() {
                let job = Job {
                    id: self.jobs_sent.replace(self.jobs_sent.get() + 1),
                    branches: take_share(&mut waiting, wanted - running.len()),
                    kth_best: context.top_k.kth_best(),
                    size_limit: limits.size_limit,
                    smaller: limits.smaller.map(<[_]>::to_vec),
                    time_left,
                };
                self.transport.submit(encode(&job));
                running.insert(job.id, job.branches);
            }
            match self.transport.receive().as_deref().map(decode::<Report>) {
                Some(Ok(mut report)) if running.remove(&report.id).is_some() => {
                    waiting.append(&mut report.left_over);
                    report.sets.into_iter().for_each(|set| context.top_k.offer(set));
                    context.run.control.advance(report.tally.scored);
                    pool.with_worker(|worker| worker.tally.add(report.tally));
                }
                Some(Err(error)) => {
                    self.failure.set(Some(error));
                    context.run.control.cancel();
                }
                _ => {}
            }
        }
        waiting.extend(running.into_values().flatten());
        waiting
    }
}

/// Takes one of `shares` equal shares of the leads, the next in turn.
fn take_share(branches: &mut Vec<Branch>, shares: usize) -> Vec<Branch> {
    let mut quota =
        branches.iter().map(|branch| branch.leads.len()).sum::<usize>().div_ceil(shares);
    let mut share = Vec::new();
    while quota > 0
        && let Some(mut branch) = branches.pop()
    {
        if branch.leads.len() > quota {
            let middle = branch.leads.start + quota;
            branches.push(Branch { leads: middle..branch.leads.end, ..branch.clone() });
            branch.leads.end = middle;
        }
        quota -= branch.leads.len();
        share.push(branch);
    }
    share.reverse();
    share
}
