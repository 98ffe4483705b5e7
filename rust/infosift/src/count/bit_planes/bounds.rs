//! Upper bounds on the sums of sixteen sets, as coarse numbers of 32 bits.

use std::f64::consts::LN_2;

use crate::score::{Gain, Sums, Terms};
use crate::simd::strip_sums::{
    FEWEST_ADDED_ROWS, LOG_ERROR, LaneSums, Logarithms, StripCounts, TermsByCount, entry,
};
use crate::simd::{InstructionSet, WIDTH};
use crate::table::Table;

/// Sums of terms stay near 2⁶⁰ at most, so their coarse sums fit with room to spare.
const DROPPED_BITS: u32 = 31;
/// Computed terms may make a bound on a score this loose, in bits. Beyond that they are looked up.
const MOST_SLACK: f64 = 0.003;
/// Added rows dilute the slack as they do the score. They count for up to this many times the real
/// ones, which keeps the sums within their 32 bits.
const MOST_DILUTION: f64 = 64.0;

/// The least coarse number that is at least this gain.
pub(super) fn coarse(gain: Gain) -> i32 {
    (gain.saturating_add((1 << DROPPED_BITS) - 1) >> DROPPED_BITS)
        .clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

pub(super) fn fine(coarse: i32) -> Gain {
    Gain::from(coarse) << DROPPED_BITS
}

pub(super) struct Bounder<'a> {
    instructions: InstructionSet,
    table: &'a Table<'a>,
    terms: &'a Terms<'a>,
    formula: Option<Formula>,
    /// For each kind of class, and last for the cells. Terms are rounded up when first needed.
    known: Vec<TermsByCount>,
}

/// With f(x) = x·log₂ x and a rows added to a count c, its term is f(c + a) − f(a) − c·Δ(a), where
/// Δ(a) = f(1 + a) − f(a). Only the first part differs between sets with as many cells.
struct Formula {
    to_group: Vec<f32>,
    to_cell: f64,
    /// What the other parts take from either sum, for each cell and in all.
    per_cell: f64,
    constant: f64,
    /// The most that one operation rounds off, for each row that a sum holds.
    rounding: f64,
}

impl Formula {
    fn new(table: &Table<'_>, added_rows: &[[f64; 2]]) -> Self {
        let f = |x: f64| if x > 0.0 { x * x.log2() } else { 0.0 };
        let (to_cell, rows) = (added_rows[0][1], table.rows() as f64);
        let (mut per_cell, mut constant) = (0.0, -rows * (f(1.0 + to_cell) - f(to_cell)));
        for (&[added, _], &rows) in added_rows.iter().zip(&table.class_rows) {
            per_cell += f(added);
            constant += rows as f64 * (f(1.0 + added) - f(added));
        }
        // Where the slack is small enough, no x is above this.
        let largest = rows * MOST_DILUTION * MOST_SLACK / LOG_ERROR;
        Self {
            to_group: added_rows.iter().map(|&[added, _]| single(added)).collect(),
            to_cell,
            per_cell: per_cell - f(to_cell),
            constant,
            rounding: f64::from(f32::EPSILON) * (largest.log2() + 2.0),
        }
    }
}

fn single(added: f64) -> f32 {
    if added < FEWEST_ADDED_ROWS.into() { 0.0 } else { added as f32 }
}

impl<'a> Bounder<'a> {
    pub(super) fn new(table: &'a Table<'a>, terms: &'a Terms<'a>, on: InstructionSet) -> Self {
        let formula = terms.added_rows.as_ref().map(|added| Formula::new(table, added));
        Self { instructions: on, table, terms, formula, known: Vec::new() }
    }

    /// Bounds the gains and, if `sums` has room for them, the potentials.
    #[inline]
    pub(super) fn bound(&mut self, strip: &StripCounts<'_>, sums: &mut [LaneSums]) {
        if self.compute(strip, sums).is_none() {
            self.look_up(strip, sums);
        }
    }

    #[inline]
    fn compute(&self, strip: &StripCounts<'_>, sums: &mut [LaneSums]) -> Option<()> {
        let Formula { to_group, to_cell, per_cell, constant, rounding } = self.formula.as_ref()?;
        // Without added rows every potential is exactly zero, and ties must be seen as such.
        let wanted = if *to_cell == 0.0 { 1 } else { sums.len() };
        let (splits, levels) = (strip.parts * strip.cells, strip.counted + 1);
        let (rows, cells) = (self.table.rows() as f64, (splits * levels) as f64);
        let classes = strip.classes as f64;
        // All the x together, counting one more for each. None is in more operations than this.
        let mass = match wanted {
            1 => rows + cells * (to_cell + classes),
            _ => 2.0 * rows + cells * classes * (2.0 * to_cell + 3.0),
        };
        let operations = levels * (strip.classes + 1) + splits + 8;
        let slack = mass * (LOG_ERROR + operations as f64 * rounding);
        if slack > MOST_SLACK * (rows + cells * to_cell).min(MOST_DILUTION * rows) {
            return None;
        }
        let scale = self.terms.per_nat() * LN_2 / fine(1) as f64;
        let offset = ((slack - constant - cells * per_cell) * scale) as f32;
        let terms = Logarithms { to_group, to_cell: single(*to_cell), scale: scale as f32, offset };
        self.instructions.sum_computed(strip, &terms, &mut sums[..wanted]);
        sums[wanted..].fill(LaneSums::default());
        Some(())
    }

    fn look_up(&mut self, strip: &StripCounts<'_>, sums: &mut [LaneSums]) {
        let Self { instructions, table, terms, known, .. } = self;
        if known.is_empty() {
            let mut most_rows = vec![0; terms.cell_kind()];
            for (&rows, &kind) in table.class_rows.iter().zip(&terms.kind_of_class) {
                most_rows[kind as usize] = most_rows[kind as usize].max(rows as usize);
            }
            // Pages of zeros take no memory until they are written.
            let unknown = |rows: usize| [vec![0; rows + 1], vec![0; rows + 1]];
            known.extend(most_rows.into_iter().chain([table.rows()]).map(unknown));
        }
        while !instructions.sum_looked_up(strip, known, &terms.kind_of_class, sums) {
            for lane in 0..WIDTH {
                for_each_count(strip, terms, lane, |kind, count| {
                    let ([gains, potentials], at) = (&mut known[kind], count as usize);
                    if gains[at] == 0 {
                        let Sums { gain, potential } = terms.pair(kind, count.into());
                        (gains[at], potentials[at]) =
                            (entry(coarse(gain)), entry(coarse(potential)));
                    }
                });
            }
        }
    }
}

/// Visits the kind and the rows of each group and each cell of one lane's set.
pub(super) fn for_each_count(
    strip: &StripCounts<'_>,
    terms: &Terms<'_>,
    lane: usize,
    mut visit: impl FnMut(usize, u32),
) {
    let StripCounts { sizes, parts, classes, cells, counts, stride, counted } = *strip;
    for cell in (0..parts).flat_map(|part| (0..cells).map(move |at| part * classes * cells + at)) {
        for value in 0..=counted {
            let mut in_cell = 0;
            for (class, &kind) in terms.kind_of_class.iter().enumerate() {
                let group = cell + class * cells;
                let counts = &counts[group * stride..][..counted];
                let count = match counts.get(value) {
                    Some(counts) => counts.0[lane],
                    None => sizes[group] - counts.iter().map(|counts| counts.0[lane]).sum::<u32>(),
                };
                visit(kind as usize, count);
                in_cell += count;
            }
            visit(terms.cell_kind(), in_cell);
        }
    }
}
