//! Ends a search whose proof is plainly out of reach, by the forecast and never by the clock.

use super::forecast::{Forecast, price_of_children};
use super::sweeps::{Proof, Schedule};
use crate::search::constants::{
    BEAM_STEP, CHEAP, CORES_FOR_A_FIXED_SIZE, NARROWEST_BEAM, OUT_OF_REACH, WIDEST_BEAM,
};
use crate::search::state::{Branch, Scores, SweepLimits};

impl Schedule<'_> {
    /// The price of the dearest proof that is tried.
    fn reach(&self) -> f64 {
        let (context, table) = (self.context, self.context.table);
        let is_fixed =
            context.max_size < context.given + table.by_variable(&self.candidates).count();
        OUT_OF_REACH * if is_fixed { CORES_FOR_A_FIXED_SIZE } else { 1.0 }
    }

    /// Whether the proof would be out of reach if no bound ruled out any set.
    pub(super) fn may_be_out_of_reach(&self) -> bool {
        let (context, table) = (self.context, self.context.table);
        let (reach, mut sets_by_size) = (self.reach(), vec![context.starts.len() as f64]);
        let price = price_of_children(table, &self.candidates[..self.candidates.len().min(1)]);
        table.by_variable(&self.candidates).any(|codings| {
            sets_by_size
                .resize((sets_by_size.len() + 1).min(context.max_size - context.given + 1), 0.0);
            for size in (1..sets_by_size.len()).rev() {
                sets_by_size[size] += sets_by_size[size - 1] * codings.len() as f64;
            }
            sets_by_size[1..].iter().sum::<f64>() * price > reach
        })
    }

    /// Completes the cheap sizes and improves the list, unless or until the proof is within reach.
    pub(super) fn stop_if_out_of_reach(&mut self, roots: &[Branch]) -> Option<Proof> {
        let (context, reach, pairs) = (self.context, self.reach(), self.context.given + 2);
        let mut forecast = Forecast::new(&self.pool, roots, reach);
        let mut proof = None::<Proof>;
        while forecast.whole() > reach && !context.is_over() {
            // Pairs get all the time that they need: nothing else finds a pure interaction.
            let size = forecast.size_within(CHEAP).max(pairs);
            if let Some(proof) = proof.filter(|proof| proof.size >= size) {
                return Some(Proof { next_seconds: Some(forecast.up_to(proof.size + 1)), ..proof });
            }
            let before = context.top_k.kth_best();
            if forecast.up_to(size) > CHEAP {
                self.sweep_first_codings(roots);
            }
            let Some((swept, _)) = self.sweep(roots, SweepLimits::up_to(size)) else { break };
            if size >= context.max_size {
                return Some(swept);
            }
            // Whether a sweep's bounds happen to close the proof varies with the threads.
            proof = Some(Proof::new(size, swept.open.or(Some(f64::NEG_INFINITY))));
            self.wide_beam(roots, &self.candidates);
            // Fine bins win at each small size, and so crowd out the coarse ones of larger sets.
            if let Some(root) = self.with_first_codings(roots) {
                let mut coarse = self.candidates.to_vec();
                coarse.retain(|&column| context.table.is_first_coding(column));
                self.wide_beam(&[root], &coarse);
            }
            self.improve();
            if context.top_k.kth_best() != before && !context.is_over() {
                forecast = Forecast::new(&self.pool, roots, reach);
            }
        }
        proof.filter(|_| context.is_over())
    }

    fn wide_beam(&self, roots: &[Branch], candidates: &[u32]) {
        let width = BEAM_STEP / price_of_children(self.context.table, candidates);
        let width = width.clamp(NARROWEST_BEAM, WIDEST_BEAM) as usize;
        self.beam(roots, candidates, width, Scores::Exact, None);
    }
}
