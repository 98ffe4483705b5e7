//! Shares branches among the threads of the current rayon pool.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::Scope;

use crate::count::bit_planes::MOST_LEADS;
use crate::search::dfs::Worker;
use crate::search::state::{Branch, SearchContext, SweepLimits, SweepTally};

/// The workers that are not busy. There are never more of them than threads.
pub(crate) struct WorkerPool<'a> {
    pub(crate) context: &'a SearchContext<'a>,
    idle: Mutex<Vec<Worker<'a>>>,
}

/// The branches that nobody has taken, and the number of threads at work.
struct Queue {
    branches: Vec<Branch>,
    busy: usize,
}

struct Sweep<'a> {
    limits: SweepLimits<'a>,
    queue: Mutex<Queue>,
    /// Set while a thread has nothing to do; a busy one then hands back its work to be shared.
    wanted: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> WorkerPool<'a> {
    pub(crate) fn new(context: &'a SearchContext<'a>) -> Self {
        Self { context, idle: Mutex::default() }
    }

    pub(crate) fn with_worker<T>(&self, job: impl FnOnce(&mut Worker<'a>) -> T) -> T {
        let idle = lock(&self.idle).pop();
        let mut worker = idle.unwrap_or_else(|| Worker::new(self.context));
        let outcome = job(&mut worker);
        lock(&self.idle).push(worker);
        outcome
    }

    /// The tally since the last call.
    pub(crate) fn take_tally(&self) -> SweepTally {
        let mut tally = SweepTally::default();
        lock(&self.idle).iter_mut().for_each(|worker| tally.add(worker.take_tally()));
        tally
    }

    /// Searches the branches, the last first, and returns what is left when time is up.
    pub(crate) fn search(&self, branches: Vec<Branch>, limits: SweepLimits<'_>) -> Vec<Branch> {
        let queue = Mutex::new(Queue { branches, busy: 1 });
        let sweep = Sweep { limits, queue, wanted: AtomicBool::new(false) };
        rayon::scope(|scope| self.work(&sweep, scope));
        let mut left = std::mem::take(&mut lock(&sweep.queue).branches);
        left.retain(|branch| !branch.leads.is_empty());
        left
    }

    /// Takes leads until none is left. Threads never wait: one that runs dry returns, and is
    /// started again by whoever next has work to spare.
    fn work<'s>(&'s self, sweep: &'s Sweep<'s>, scope: &Scope<'s>) {
        let threads = rayon::current_num_threads();
        self.with_worker(|worker| {
            loop {
                let mut queue = lock(&sweep.queue);
                queue.branches.append(&mut worker.left_over);
                let paused = sweep.limits.pause_at.is_some_and(|at| Instant::now() >= at);
                let lead = match paused || self.context.is_over() {
                    true => None,
                    false => self.take_leads(&mut queue.branches, sweep.limits.size_limit, threads),
                };
                let Some(lead) = lead else {
                    queue.busy -= 1;
                    return sweep.wanted.store(true, Relaxed);
                };
                let to_spare = queue.branches.iter().any(|branch| !branch.leads.is_empty());
                if to_spare && queue.busy < threads {
                    queue.busy += 1;
                    scope.spawn(|scope| self.work(sweep, scope));
                }
                sweep.wanted.store(!to_spare && queue.busy < threads, Relaxed);
                drop(queue);
                worker.search(&lead, &sweep.limits, &sweep.wanted);
            }
        });
    }

    /// What one of `threads` should take of the last branch: a whole subtree, or the first leads.
    fn take_leads(
        &self,
        branches: &mut Vec<Branch>,
        size_limit: usize,
        threads: usize,
    ) -> Option<Branch> {
        branches.pop_if(|last| last.leads.is_empty());
        if branches.last()?.is_subtree(self.context.given) {
            return branches.pop();
        }
        branches.truncate(branches.iter().rposition(|branch| !branch.leads.is_empty())? + 1);
        let last = branches.last_mut()?;
        let is_last_level = last.parent.len() + 2 == size_limit;
        // The first leads have the most siblings after them, hence a quarter of an equal share.
        let share = last.leads.len().div_ceil(4 * threads - 3).min(MOST_LEADS);
        let leads = last.leads.start..last.leads.start + if is_last_level { share } else { 1 };
        last.leads.start = leads.end;
        Some(Branch { leads, ..last.clone() })
    }
}
