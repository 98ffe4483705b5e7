//! Ends a search whose proof is plainly out of reach, by the forecast and never by the clock.

use super::forecast::{Forecast, price_of_children};
use super::local_search::improve;
use super::sweeps::{Proof, Schedule};
use crate::search::state::{Branch, Scores, SweepLimits};

// All in the forecast's seconds. Tests have tiny tables.
const SECOND: f64 = if cfg!(test) { 1e-7 } else { 1.0 };
/// A proof is given up only if it takes many times the default limit, since forecasts are rough
/// and most machines have several cores.
const OUT_OF_REACH: f64 = 1000.0 * SECOND;
const CHEAP: f64 = if cfg!(test) { 500.0 } else { 2.0 } * SECOND;
/// What the last beam may spend on each size.
const BEAM_STEP: f64 = 0.1 * SECOND;
const NARROWEST_BEAM: f64 = 4.0;
const WIDEST_BEAM: f64 = 128.0;

impl Schedule<'_, '_> {
    /// Whether the proof would be out of reach if no bound ruled out any set.
    pub(super) fn may_be_out_of_reach(&self) -> bool {
        let (context, table) = (self.pool.context, self.pool.context.table);
        let mut sets_by_size = vec![self.starts.len() as f64];
        let price = price_of_children(table, &self.candidates[..self.candidates.len().min(1)]);
        let mut variables = self.candidates.chunk_by(|&a, &b| table.variable(a) == table.variable(b));
        variables.any(|codings| {
            sets_by_size.resize((sets_by_size.len() + 1).min(context.max_size - context.given + 1), 0.0);
            for size in (1..sets_by_size.len()).rev() {
                sets_by_size[size] += sets_by_size[size - 1] * codings.len() as f64;
            }
            sets_by_size[1..].iter().sum::<f64>() * price > OUT_OF_REACH
        })
    }

    /// Completes the cheap sizes and improves the list, unless or until the proof is within reach.
    pub(super) fn stop_if_out_of_reach(&mut self, roots: &[Branch]) -> Option<Proof> {
        let context = self.pool.context;
        let mut forecast = Forecast::new(self.pool, roots, OUT_OF_REACH);
        let mut proof = None::<Proof>;
        while forecast.whole() > OUT_OF_REACH && !context.is_over() {
            // Nothing but their sweep finds a pure interaction of two, so pairs need not be cheap.
            let pairs = forecast.size_within(OUT_OF_REACH).min(context.given + 2);
            let size = forecast.size_within(CHEAP).max(pairs);
            if let Some(proof) = proof.filter(|proof| proof.size >= size) {
                return Some(Proof { next_seconds: Some(forecast.up_to(proof.size + 1)), ..proof });
            }
            let before = context.top_k.kth_best();
            if size == context.given + 2 && forecast.up_to(size) > CHEAP {
                self.sweep_first_codings(roots);
            }
            let Some((swept, _)) = self.sweep(roots, SweepLimits::up_to(size)) else { break };
            if swept.open.is_none() {
                return Some(swept);
            }
            proof = Some(swept);
            let width = BEAM_STEP / price_of_children(context.table, self.candidates);
            self.beam(roots, width.clamp(NARROWEST_BEAM, WIDEST_BEAM) as usize, Scores::Exact, None);
            improve(self.pool, self.candidates);
            if context.top_k.kth_best() != before && !context.is_over() {
                forecast = Forecast::new(self.pool, roots, OUT_OF_REACH);
            }
        }
        proof.filter(|_| context.is_over())
    }
}
