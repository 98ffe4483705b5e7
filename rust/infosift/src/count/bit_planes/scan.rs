//! Counts the children of a set, or the children of several of its children, block by block.

use std::ops::ControlFlow;

use super::coarse_terms::{learn, unknown_terms};
use super::layout::{Layout, StripPlace};
use super::row_lists::{Buckets, CHUNK_VECTORS, RowLists};
use super::strip::{Strip, for_each_count};
use crate::count::keys::Keys;
use crate::count::rounded::Visit;
use crate::score::Terms;
use crate::simd::bit_matrix::ROWS_PER_VECTOR;
use crate::simd::strip_sums::{StripCounts, TermsByCount};
use crate::simd::{InstructionSet, WIDTH, Words, vectorised};
use crate::table::Table;

/// The sets to count.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub(crate) parent: &'a Keys,
    /// All of them have planes.
    pub(crate) columns: &'a [u32],
    /// Rising positions among the columns. Each is added to the parent together with each later
    /// column. Without leads, each column is added alone.
    pub(crate) leads: &'a [usize],
    /// Without this, the bounds on the potentials mean nothing.
    pub(crate) with_potentials: bool,
}

/// One worker's buffers for counting by bit planes.
pub(crate) struct PlaneCounter<'a> {
    table: &'a Table<'a>,
    layout: Layout,
    matrix: Vec<[Words; ROWS_PER_VECTOR]>,
    buckets: Buckets,
    parent: Groups,
    leads: Vec<Groups>,
    summer: Summer<'a>,
}

/// The groups of one set, and their counts in each slot of one block.
#[derive(Default)]
struct Groups {
    lists: RowLists,
    counts: Vec<Words>,
}

struct Summer<'a> {
    instructions: InstructionSet,
    terms: &'a Terms<'a>,
    known: Vec<TermsByCount>,
}

impl<'a> PlaneCounter<'a> {
    pub(crate) fn new(table: &'a Table<'a>, terms: &'a Terms<'a>, on: InstructionSet) -> Self {
        Self {
            table,
            layout: Layout::default(),
            matrix: Vec::new(),
            buckets: Buckets::default(),
            parent: Groups::default(),
            leads: Vec::new(),
            summer: Summer { instructions: on, terms, known: Vec::new() },
        }
    }

    pub(crate) fn children(
        &mut self,
        parent: &Keys,
        columns: &[u32],
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        self.scan(Scan { parent, columns, leads: &[], with_potentials: true }, |_, strip| {
            strip.positions.iter().enumerate().try_for_each(|(lane, &position)| {
                visit(columns[position as usize], strip.bound(lane), &mut || strip.exact(lane))
            })
        })
    }

    /// Visits each lead's number with each strip that has a later column, until `visit` breaks
    /// off. Such a strip may hold earlier columns too.
    pub(crate) fn scan(
        &mut self,
        scan: Scan<'_>,
        mut visit: impl FnMut(usize, &Strip<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.prepare(scan);
        let Self { table, layout, matrix, parent, leads, summer, .. } = self;
        let layout = &*layout;
        let (instructions, vectors) = (summer.instructions, table.rows().div_ceil(ROWS_PER_VECTOR));
        let cells = parent.lists.listed / table.target.levels();
        let mut sum = |number: usize, groups: &Groups, place: &StripPlace| {
            let counts = StripCounts {
                sizes: &groups.lists.sizes,
                cells,
                kind_of_class: &summer.terms.kind_of_class,
                counts: &groups.counts[place.slots.start..],
                stride: groups.counts.len() / groups.lists.sizes.len(),
                counted: place.slots.len(),
            };
            visit(number, &summer.sum(counts, layout.positions(place), scan.with_potentials))
        };
        for block in layout.blocks() {
            let slots = layout.slots(block, table, scan.columns);
            let later =
                |lead: usize| block.iter().filter(move |place| layout.reaches_past(place, lead));
            let mut spare = Vec::new();
            for (chunk, first) in (0..vectors).step_by(CHUNK_VECTORS).enumerate() {
                let matrix = &mut matrix[..CHUNK_VECTORS.min(vectors - first)];
                instructions.pack_rows(&slots, first, matrix);
                let (matrix, is_last) = (matrix.as_flattened(), first + CHUNK_VECTORS >= vectors);
                parent.count(instructions, matrix, chunk, slots.len());
                let in_block = scan.leads.iter().take_while(|&&lead| later(lead).next().is_some());
                for (number, (&lead, groups)) in in_block.zip(leads.iter_mut()).enumerate() {
                    // With a single chunk, one buffer serves all leads and stays in the cache.
                    let is_only = is_last && chunk == 0;
                    if is_only {
                        std::mem::swap(&mut groups.counts, &mut spare);
                    }
                    groups.count(instructions, matrix, chunk, slots.len());
                    if is_last {
                        groups.complete(parent);
                        later(lead).try_for_each(|place| sum(number, groups, place))?;
                    }
                    if is_only {
                        std::mem::swap(&mut groups.counts, &mut spare);
                    }
                }
            }
            if scan.leads.is_empty() {
                block.iter().try_for_each(|place| sum(0, parent, place))?;
            }
        }
        ControlFlow::Continue(())
    }

    fn prepare(&mut self, scan: Scan<'_>) {
        let Self { table, layout, matrix, buckets, parent, leads, summer } = self;
        if matrix.is_empty() {
            let vectors = table.rows().div_ceil(ROWS_PER_VECTOR).min(CHUNK_VECTORS);
            matrix.resize(vectors, [Words::default(); ROWS_PER_VECTOR]);
            summer.known = unknown_terms(table, summer.terms);
        }
        layout.arrange(table, scan.columns);
        let keys = scan.parent.keys();
        parent.lists.sort(keys, scan.parent.entries().unwrap_or(0), buckets);
        leads.resize_with(leads.len().max(scan.leads.len()), Groups::default);
        for (groups, &lead) in leads.iter_mut().zip(scan.leads) {
            groups.lists.split(&parent.lists, keys, table.bit_planes(scan.columns[lead]), buckets);
        }
    }
}

impl Groups {
    /// Counts the listed groups in one chunk. The first chunk starts them from zero.
    fn count(&mut self, on: InstructionSet, matrix: &[Words], chunk: usize, slots: usize) {
        let Self { lists, counts } = self;
        if chunk == 0 {
            counts.resize(lists.sizes.len() * slots, Words::default());
            counts[..lists.listed * slots].fill(Words::default());
        }
        on.count_rows(
            matrix,
            &lists.rows,
            lists.bounds(chunk),
            &mut counts[..lists.listed * slots],
        );
    }

    /// Gives the groups without lists what the others leave of the parent's counts.
    fn complete(&mut self, parent: &Self) {
        let listed = self.counts.len() - parent.counts.len();
        let (parts, rest) = self.counts.split_at_mut(listed);
        rest.copy_from_slice(&parent.counts);
        vectorised(
            #[inline(always)]
            || {
                for part in parts.chunks_exact(rest.len()) {
                    for (rest, part) in rest.iter_mut().zip(part) {
                        *rest = *rest - *part;
                    }
                }
            },
        );
    }
}

impl<'a> Summer<'a> {
    fn sum<'s>(
        &mut self,
        counts: StripCounts<'s>,
        positions: &'s [u32],
        with_potentials: bool,
    ) -> Strip<'s>
    where
        'a: 's,
    {
        let Self { instructions, terms, known } = self;
        loop {
            if let Some([gains, potentials]) =
                instructions.sum_strip(&counts, known, with_potentials)
            {
                return Strip { positions, counts, terms, gains, potentials };
            }
            for lane in 0..WIDTH {
                for_each_count(&counts, terms, lane, |kind, count| {
                    learn(known, terms, kind, count)
                });
            }
        }
    }
}
