//! Counts the children of a set, or the children of several of its children, block by block.

use std::ops::ControlFlow;

use super::bounds::Bounder;
use super::layout::{Layout, StripPlace};
use super::row_lists::{CHUNK_VECTORS, Flags, RowLists};
use super::strip::Strip;
use crate::count::keys::Keys;
use crate::count::rounded::Visit;
use crate::score::Terms;
use crate::simd::bit_matrix::{Groups, ROWS_PER_VECTOR};
use crate::simd::strip_sums::{LaneSums, StripCounts};
use crate::simd::{InstructionSet, Words};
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
    terms: &'a Terms<'a>,
    instructions: InstructionSet,
    bounder: Option<Bounder<'a>>,
    layout: Layout,
    /// A row of zeros, and then the rows of one block and chunk.
    matrix: Vec<Words>,
    flags: Flags,
    parent_lists: RowLists,
    lead_lists: Vec<RowLists>,
    /// Each group's count in each slot of one block.
    parent_counts: Vec<Words>,
    lead_counts: Vec<Vec<Words>>,
}

impl<'a> PlaneCounter<'a> {
    pub(crate) fn new(table: &'a Table<'a>, terms: &'a Terms<'a>, on: InstructionSet) -> Self {
        Self {
            table,
            terms,
            instructions: on,
            bounder: None,
            layout: Layout::default(),
            matrix: Vec::new(),
            flags: Flags::default(),
            parent_lists: RowLists::default(),
            lead_lists: Vec::new(),
            parent_counts: Vec::new(),
            lead_counts: Vec::new(),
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
        let (table, terms, on, layout) = (self.table, self.terms, self.instructions, &self.layout);
        let bounder = self.bounder.get_or_insert_with(|| Bounder::new(table, terms, on));
        let (parent, classes) = (&self.parent_lists, table.target.levels());
        let (cells, mut sums) = (parent.listed / classes, [LaneSums::default(); 2]);
        let mut sum = |number, counts: StripCounts<'_>, place: &StripPlace| {
            let (counted, positions) = (place.slots.len(), layout.positions(place));
            let counts =
                StripCounts { counts: &counts.counts[place.slots.start..], counted, ..counts };
            bounder.bound(&counts, &mut sums[..1 + usize::from(scan.with_potentials)]);
            visit(number, &Strip { positions, counts, terms, sums: &sums })
        };
        let vectors = table.rows().div_ceil(ROWS_PER_VECTOR);
        for block in layout.blocks() {
            let slots = layout.slots(block, table, scan.columns);
            let (stride, sizes) = (slots.len(), &parent.sizes[..]);
            let shape =
                StripCounts { sizes, parts: 1, classes, cells, counts: &[], stride, counted: 0 };
            let later = |lead| block.iter().filter(move |place| layout.reaches_past(place, lead));
            for (chunk, first) in (0..vectors).step_by(CHUNK_VECTORS).enumerate() {
                let rows = CHUNK_VECTORS.min(vectors - first) * ROWS_PER_VECTOR;
                on.pack_rows(&slots, first, self.matrix[1..=rows].as_chunks_mut().0);
                let count = |lists: &RowLists, first_slot, counts: &mut Vec<Words>| {
                    counts.resize(counts.len().max(lists.sizes.len() * stride), Words::default());
                    let groups = Groups {
                        rows: &lists.rows,
                        bounds: lists.bounds(chunk),
                        slots: first_slot..stride,
                    };
                    on.count_rows(&self.matrix, &groups, chunk > 0, counts);
                };
                count(parent, 0, &mut self.parent_counts);
                for (number, (&lead, lists)) in scan.leads.iter().zip(&self.lead_lists).enumerate()
                {
                    let Some(first_slot) = later(lead).map(|place| place.slots.start).next() else {
                        break;
                    };
                    // With a single chunk, one buffer serves all leads and stays in the cache.
                    let counts =
                        &mut self.lead_counts[if vectors > CHUNK_VECTORS { number } else { 0 }];
                    count(lists, first_slot, counts);
                    if first + CHUNK_VECTORS >= vectors {
                        let (listed, rest) = counts.split_at_mut(lists.listed * stride);
                        on.subtract_parts(
                            &self.parent_counts[..parent.listed * stride],
                            listed,
                            rest,
                            first_slot..stride,
                        );
                        let parts = table.columns[scan.columns[lead] as usize].levels();
                        let counts = StripCounts { sizes: &lists.sizes, parts, counts, ..shape };
                        later(lead).try_for_each(|place| sum(number, counts, place))?;
                    }
                }
            }
            if scan.leads.is_empty() {
                let counts = StripCounts { counts: &self.parent_counts, ..shape };
                block.iter().try_for_each(|place| sum(0, counts, place))?;
            }
        }
        ControlFlow::Continue(())
    }

    fn prepare(&mut self, Scan { parent, columns, leads, .. }: Scan<'_>) {
        let vectors = self.table.rows().div_ceil(ROWS_PER_VECTOR).min(CHUNK_VECTORS);
        self.matrix.resize(1 + vectors * ROWS_PER_VECTOR, Words::default());
        self.layout.arrange(self.table, columns);
        self.parent_lists.sort(
            parent.keys(),
            parent.entries().unwrap_or(0),
            &mut self.flags,
            self.instructions,
        );
        let room = self.lead_lists.len().max(leads.len());
        self.lead_lists.resize_with(room, RowLists::default);
        self.lead_counts.resize_with(room, Vec::new);
        let mut splits: Vec<_> =
            leads.iter().map(|&lead| columns[lead]).zip(&mut self.lead_lists).collect();
        self.parent_lists.split(self.table, &mut splits, &mut self.flags, self.instructions);
    }
}
