//! Terms as bytes, for looking up 32 at a time.

use std::ops::ControlFlow;

use crate::score::{Gain, Sums, TermTable, Terms};
use crate::simd::InstructionSet;
use crate::simd::lanes::{SMALL, SmallTerms};

/// What the vector kernels need, shared by all workers: the terms of small counts as multiples of
/// a step, added ones rounded up and subtracted ones down.
pub(crate) struct KernelTables {
    pub(super) kernels: InstructionSet,
    /// By kind of class: gain, then potential.
    pub(super) groups: Vec<[SmallTerms; 2]>,
    pub(super) group_steps: [Gain; 2],
    pub(super) cell: [SmallTerms; 1],
    pub(super) cell_step: Gain,
}

impl KernelTables {
    /// There are none on a processor without a byte shuffle.
    pub(crate) fn new(terms: &Terms<'_>) -> Option<Self> {
        let kernels = Some(InstructionSet::widest()).filter(|kernels| kernels.shuffles_bytes())?;
        let step = |table: &TermTable<'_>| {
            table.small().iter().take(SMALL).max().map_or(0, |most| most / 255) + 1
        };
        let round = |table: &TermTable<'_>, step: Gain, nudge: Gain| {
            std::array::from_fn(|count| {
                table.small().get(count).map_or(0, |term| ((term + nudge) / step) as u8)
            })
        };
        let up = |table, step| round(table, step, step - 1);
        let gain_step = terms.kinds.iter().map(|kind| step(&kind.gain)).fold(1, Gain::max);
        let potential_step =
            terms.kinds.iter().map(|kind| step(&kind.potential)).fold(1, Gain::max);
        let cell_step = step(&terms.cell);
        Some(Self {
            kernels,
            groups: (terms.kinds.iter())
                .map(|kind| [up(&kind.gain, gain_step), up(&kind.potential, potential_step)])
                .collect(),
            group_steps: [gain_step, potential_step],
            cell: [round(&terms.cell, cell_step, 0)],
            cell_step,
        })
    }
}

/// Takes a child's column, upper bounds on its sums, and a way to get them exactly.
pub(crate) trait Visit:
    FnMut(u32, Sums, &mut dyn FnMut() -> Sums) -> ControlFlow<()>
{
}

impl<F: FnMut(u32, Sums, &mut dyn FnMut() -> Sums) -> ControlFlow<()>> Visit for F {}
