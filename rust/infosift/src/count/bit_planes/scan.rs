//! Counts the children of a set, or the children of several of its children, block by block.

use std::ops::ControlFlow;

use super::bounds::Bounder;
use super::cost::intersections_pay;
use super::intersections::{CHUNKS_PER_SPAN, Intersections, LeadPlace};
use super::largest_cell::LargestCell;
use super::layout::{Layout, StripPlace};
use super::row_lists::{CHUNK_ROWS, CHUNK_VECTORS, Flags, RowLists};
use super::sets::Scan;
use super::strip::Strip;
use crate::count::keys::Keys;
use crate::count::rounded::Visit;
use crate::score::Terms;
use crate::simd::bit_matrix::{ROWS_PER_VECTOR, Slot};
use crate::simd::strip_sums::{LaneSums, StripCounts};
use crate::simd::{InstructionSet, Words};
use crate::table::Table;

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
    intersections: Intersections,
    parent_lists: RowLists,
    /// The cell that the leads do not count, and the parent's lists without it.
    left_out: Option<LargestCell<'a>>,
    other_cells: RowLists,
    missed_savings: f64,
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
            intersections: Intersections::default(),
            parent_lists: RowLists::default(),
            left_out: None,
            other_cells: RowLists::default(),
            missed_savings: 0.0,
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
        self.scan(Scan::of_children(parent, columns), |_, strip| {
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
        let mut layout = std::mem::take(&mut self.layout);
        layout.arrange(self.table, scan.columns);
        let intersected = self.prepare(scan, &layout);
        let (table, chunks) = (self.table, self.table.rows().div_ceil(CHUNK_ROWS));
        for strips in layout.blocks() {
            let slots =
                layout.by_slot(strips, &[][..], |at| table.bit_planes(scan.columns[at]).planes());
            let places = self.left_out.map(|cell| {
                layout.by_slot(strips, u32::MAX, |at| cell.pairs.first_plane(scan.columns[at])..)
            });
            let places = &Vec::from_iter(places.into_iter().flatten().map(Words));
            let block = Block { scan, layout: &layout, strips, stride: slots.len(), places };
            for chunk in 0..chunks {
                self.count_parent(&slots, chunk);
                let is_last = chunk + 1 == chunks;
                if !intersected.is_empty() {
                    self.intersect(&intersected, block.stride, chunk, is_last);
                }
                for (number, &lead) in scan.leads.iter().enumerate() {
                    let wanted = layout.wanted(strips, lead);
                    if wanted.is_empty() {
                        break;
                    }
                    // With a single chunk, one buffer serves all leads and stays in the cache.
                    let buffer = if chunks == 1 && intersected.is_empty() { 0 } else { number };
                    if intersected.is_empty() {
                        let (lists, counts) =
                            (&self.lead_lists[number], &mut self.lead_counts[buffer]);
                        lists.count(self.instructions, &self.matrix, chunk, wanted, counts);
                    }
                    if is_last {
                        self.visit_strips(block, Some((number, buffer)), &mut visit)?;
                    }
                }
            }
            if scan.leads.is_empty() {
                self.visit_strips(block, None, &mut visit)?;
            }
        }
        self.layout = layout;
        ControlFlow::Continue(())
    }

    /// Lists the rows of the parent and of the leads. If the leads are to be intersected, they
    /// need no lists, and their places are returned.
    fn prepare(&mut self, scan: Scan<'_>, layout: &Layout) -> Vec<LeadPlace> {
        let (Scan { parent, columns, leads, .. }, table, on) =
            (scan, self.table, self.instructions);
        let rows = table.rows().next_multiple_of(ROWS_PER_VECTOR).min(CHUNK_ROWS);
        self.matrix.resize(1 + rows, Words::default());
        self.parent_lists.sort(parent.keys(), parent.entries().unwrap_or(0), &mut self.flags, on);
        let room = self.lead_lists.len().max(leads.len());
        self.lead_lists.resize_with(room, RowLists::default);
        self.lead_counts.resize_with(room, Vec::new);
        self.left_out =
            LargestCell::find(table, scan, &self.parent_lists, &mut self.missed_savings);
        let mut counted = &self.parent_lists;
        if let Some(cell) = self.left_out {
            self.other_cells.copy_without(counted, |group| cell.has(group));
            counted = &self.other_cells;
        }
        if layout.blocks().nth(1).is_none() && intersections_pay(table, scan) {
            return leads.iter().filter_map(|&lead| layout.place(lead)).collect();
        }
        let mut splits: Vec<_> =
            leads.iter().map(|&lead| columns[lead]).zip(&mut self.lead_lists).collect();
        counted.split(table, &mut splits, &mut self.flags, on);
        if let Some(cell) = self.left_out {
            for (lead, lists) in splits {
                cell.complete_sizes(lead, lists, &self.parent_lists);
            }
        }
        Vec::new()
    }

    /// Packs one chunk of a block, and adds it to the parent's counts.
    fn count_parent(&mut self, slots: &[Slot<'_>], chunk: usize) {
        let (on, rows) =
            (self.instructions, CHUNK_ROWS.min(self.table.rows() - chunk * CHUNK_ROWS));
        let matrix = self.matrix[1..=rows.next_multiple_of(ROWS_PER_VECTOR)].as_chunks_mut().0;
        on.pack_rows(slots, chunk * CHUNK_VECTORS, matrix);
        self.parent_lists.count(on, &self.matrix, chunk, 0..slots.len(), &mut self.parent_counts);
    }

    fn intersect(&mut self, leads: &[LeadPlace], stride: usize, chunk: usize, is_last: bool) {
        let Self { instructions: on, parent_lists: parent, parent_counts, lead_counts, .. } = self;
        if chunk == 0 {
            for (lead, counts) in leads.iter().zip(&mut *lead_counts) {
                counts.clear();
                counts.resize((lead.slots.len() + 1) * parent.listed * stride, Words::default());
            }
        }
        let counted = if self.left_out.is_some() { &self.other_cells } else { &*parent };
        self.intersections.append(*on, (&self.matrix, stride), counted, chunk);
        if is_last || (chunk + 1).is_multiple_of(CHUNKS_PER_SPAN) {
            self.intersections.count(*on, stride, leads, lead_counts);
        }
        for (lead, lists) in leads.iter().zip(&mut self.lead_lists).filter(|_| is_last) {
            let places = |slot| (0..parent.listed).map(move |group| group * stride + slot);
            let places = lead.slots.clone().flat_map(places);
            lists.set_sizes(parent, places.map(|at| parent_counts[at].0[lead.lane]));
        }
    }

    /// Bounds the children of the parent, or of the lead with this number and buffer.
    #[inline]
    fn visit_strips(
        &mut self,
        Block { scan, layout, strips, stride, places }: Block<'_>,
        lead: Option<(usize, usize)>,
        visit: &mut impl FnMut(usize, &Strip<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (table, terms, on, parent) =
            (self.table, self.terms, self.instructions, &self.parent_lists);
        let (mut sizes, mut counts, mut parts) = (&parent.sizes[..], &self.parent_counts[..], 1);
        if let Some((number, buffer)) = lead {
            let (lists, position) = (&self.lead_lists[number], scan.leads[number]);
            let (listed, rest) = self.lead_counts[buffer].split_at_mut(lists.listed * stride);
            let wanted = layout.wanted(strips, position);
            if let Some(cell) = self.left_out {
                cell.complete_counts(on, scan.columns[position], (places, wanted.start), listed);
            }
            on.subtract_parts(&counts[..parent.listed * stride], listed, rest, wanted);
            (sizes, counts) = (&lists.sizes, &self.lead_counts[buffer]);
            parts = table.columns[scan.columns[position] as usize].levels();
        }
        let bounder = self.bounder.get_or_insert_with(|| Bounder::new(table, terms, on));
        let (classes, mut sums) = (table.target.levels(), [LaneSums::default(); 2]);
        let cells = parent.listed / classes;
        let most_levels = lead.and_then(|(number, _)| scan.most_levels.get(number));
        let is_wanted =
            |place: &&StripPlace| most_levels.is_none_or(|&most| place.slots.len() < most);
        for place in strips.iter().take_while(is_wanted) {
            if lead.is_none_or(|(number, _)| layout.reaches_past(place, scan.leads[number])) {
                let (counts, counted) = (&counts[place.slots.start..], place.slots.len());
                let counts = StripCounts { sizes, parts, classes, cells, counts, stride, counted };
                bounder.bound(&counts, &mut sums[..1 + usize::from(scan.with_potentials)]);
                let strip =
                    Strip { positions: layout.positions(place), counts, terms, sums: &sums };
                visit(lead.map_or(0, |(number, _)| number), &strip)?;
            }
        }
        ControlFlow::Continue(())
    }
}

#[derive(Clone, Copy)]
struct Block<'a> {
    scan: Scan<'a>,
    layout: &'a Layout,
    strips: &'a [StripPlace],
    /// The slots in use.
    stride: usize,
    /// Where the counts of pairs have each slot, if they are in use.
    places: &'a [Words],
}
