//! Sums a score's terms over the tables of counts of sixteen sets at once.

use super::vector::{InstructionSet, Vector, WIDTH, Words, on_vectors};

/// Terms by count, for the gain and for the potential. An entry of zero is not known yet.
pub(crate) type TermsByCount = [Vec<u32>; 2];

/// The entry that stands for a term, which is never zero for a term in range.
pub(crate) fn entry(term: i32) -> u32 {
    (term ^ i32::MIN) as u32
}

/// The tables of one set with each of sixteen columns added.
///
/// The set's groups come in parts of equal length, each ordered by class and then by cell.
#[derive(Clone, Copy)]
pub(crate) struct StripCounts<'a> {
    /// The rows of each group.
    pub(crate) sizes: &'a [u32],
    /// The cells of one part.
    pub(crate) cells: usize,
    pub(crate) kind_of_class: &'a [u32],
    /// From every `stride`-th place on, a group's rows with each of `counted` values. The
    /// group's other rows have the last value.
    pub(crate) counts: &'a [Words],
    pub(crate) stride: usize,
    pub(crate) counted: usize,
}

/// The sums of each lane, and the highest of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct LaneSums {
    pub(crate) lanes: [i32; WIDTH],
    pub(crate) highest: i32,
}

impl InstructionSet {
    on_vectors! {
        /// The gains and, if wanted, the potentials; none if an entry is not known. `terms` has
        /// each kind of class, and last the cells.
        fn sum_strip(
            strip: &StripCounts<'_>,
            terms: &[TermsByCount],
            with_potentials: bool,
        ) -> Option<[LaneSums; 2]>
    }
}

struct Totals<V> {
    sums: [V; 2],
    lowest_entry: V,
}

impl<V: Vector> Totals<V> {
    #[inline(always)]
    fn add<const SUMS: usize>(&mut self, terms: &TermsByCount, counts: V) {
        for (sum, table) in self.sums.iter_mut().zip(terms).take(SUMS) {
            let entries = counts.look_up(table);
            self.lowest_entry = self.lowest_entry.min(entries);
            *sum = sum.add(entries.xor(V::splat(entry(0))));
        }
    }
}

#[inline(always)]
fn sum_strip<V: Vector>(
    strip: &StripCounts<'_>,
    terms: &[TermsByCount],
    with_potentials: bool,
) -> Option<[LaneSums; 2]> {
    let Totals { sums: [gains, potentials], lowest_entry } =
        if with_potentials { totals::<V, 2>(strip, terms) } else { totals::<V, 1>(strip, terms) };
    let is_known = lowest_entry.words().0.iter().fold(true, |all, &entry| all & (entry != 0));
    is_known.then_some([lane_sums(gains), lane_sums(potentials)])
}

#[inline(always)]
fn totals<V: Vector, const SUMS: usize>(
    strip: &StripCounts<'_>,
    terms: &[TermsByCount],
) -> Totals<V> {
    let StripCounts { sizes, cells, kind_of_class, counts, stride, counted } = *strip;
    let (zero, cell_terms) = (V::splat(0), &terms[terms.len() - 1]);
    let mut totals = Totals { sums: [zero; 2], lowest_entry: V::splat(1) };
    for part in (0..sizes.len()).step_by(cells * kind_of_class.len()) {
        for cell in part..part + cells {
            let mut left_in_cell = zero;
            for (class, &kind) in kind_of_class.iter().enumerate() {
                let (group, terms) = (cell + class * cells, &terms[kind as usize]);
                let mut left = V::splat(sizes[group]);
                for count in &counts[group * stride..][..counted] {
                    left = left.sub(V::load(count));
                    totals.add::<SUMS>(terms, V::load(count));
                }
                totals.add::<SUMS>(terms, left);
                left_in_cell = left_in_cell.add(left);
            }
            totals.add::<1>(cell_terms, left_in_cell);
            for value in 0..counted {
                let mut in_cell = zero;
                for class in 0..kind_of_class.len() {
                    in_cell =
                        in_cell.add(V::load(&counts[(cell + class * cells) * stride + value]));
                }
                totals.add::<1>(cell_terms, in_cell);
            }
        }
    }
    totals
}

#[inline(always)]
fn lane_sums<V: Vector>(sums: V) -> LaneSums {
    let mut found = LaneSums { lanes: [0; WIDTH], highest: i32::MIN };
    for (lane, sum) in found.lanes.iter_mut().zip(sums.words().0) {
        *lane = sum as i32;
        found.highest = found.highest.max(*lane);
    }
    found
}
