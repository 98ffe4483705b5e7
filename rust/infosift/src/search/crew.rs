//! Shares branches among the threads of the current rayon pool.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::Scope;

use super::branch::{Branch, Tally};
use super::engine::Engine;
use super::pass::Pass;
use super::worker::Worker;

/// The workers that are not busy. There are never more of them than threads.
pub(crate) struct Crew<'a> {
    pub(crate) engine: &'a Engine<'a>,
    resting: Mutex<Vec<Worker<'a>>>,
}

/// The branches that nobody has taken, and the number of threads at work.
struct Queue {
    branches: Vec<Branch>,
    busy: usize,
}

struct Shift<'a> {
    pass: Pass<'a>,
    queue: Mutex<Queue>,
    /// Set while a thread has nothing to do; a busy one then hands back its work to be shared.
    wanted: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Crew<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>) -> Self {
        Self { engine, resting: Mutex::default() }
    }

    pub(crate) fn with_worker<T>(&self, job: impl FnOnce(&mut Worker<'a>) -> T) -> T {
        let resting = lock(&self.resting).pop();
        let mut worker = resting.unwrap_or_else(|| Worker::new(self.engine));
        let outcome = job(&mut worker);
        lock(&self.resting).push(worker);
        outcome
    }

    /// The tally since the last call.
    pub(crate) fn take_tally(&self) -> Tally {
        let mut tally = Tally::default();
        lock(&self.resting)
            .iter_mut()
            .for_each(|worker| tally.add(std::mem::take(&mut worker.tally)));
        tally
    }

    /// Searches the branches, the last first, and returns what is left when time is up.
    pub(crate) fn search(&self, branches: Vec<Branch>, pass: Pass<'_>) -> Vec<Branch> {
        let queue = Mutex::new(Queue { branches, busy: 1 });
        let shift = Shift { pass, queue, wanted: AtomicBool::new(false) };
        rayon::scope(|scope| self.work(&shift, scope));
        let mut left = std::mem::take(&mut lock(&shift.queue).branches);
        left.retain(|branch| !branch.leads.is_empty());
        left
    }

    /// Takes leads until none is left. Threads never wait: one that runs dry returns, and is
    /// started again by whoever next has work to spare.
    fn work<'s>(&'s self, shift: &'s Shift<'s>, scope: &Scope<'s>) {
        let threads = rayon::current_num_threads();
        self.with_worker(|worker| {
            loop {
                let mut queue = lock(&shift.queue);
                queue.branches.append(&mut worker.left_over);
                let paused = shift.pass.pause_at.is_some_and(|at| Instant::now() >= at);
                let lead = if paused || self.engine.is_over() {
                    None
                } else {
                    Branch::take_lead(&mut queue.branches)
                };
                let Some(lead) = lead else {
                    queue.busy -= 1;
                    return shift.wanted.store(true, Relaxed);
                };
                let to_spare = queue.branches.iter().any(|branch| !branch.leads.is_empty());
                if to_spare && queue.busy < threads {
                    queue.busy += 1;
                    scope.spawn(|scope| self.work(shift, scope));
                }
                shift.wanted.store(!to_spare && queue.busy < threads, Relaxed);
                drop(queue);
                worker.search(&lead, &shift.pass, &shift.wanted);
            }
        });
    }
}
