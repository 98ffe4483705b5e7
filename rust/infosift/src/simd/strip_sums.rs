//! Sums a score's terms over the tables of counts of sixteen sets at once.
//!
//! Terms of the form x·log x are computed, which on many processors is several times as fast as
//! looking them up. Any others are looked up.

use super::vector::{InstructionSet, Vector, WIDTH, Words, on_vectors};

/// The minimax polynomial for log₂ on 1 to 2, highest power first.
const LOG_POLYNOMIAL: [f32; 5] =
    [-0.081_615_99, 0.645_142_8, -2.120_674_6, 4.070_089, -2.512_853_4];
/// The most that a logarithm is off, but for the rounding of its last digit.
pub(crate) const LOG_ERROR: f64 = 1e-4;

/// The tables of one set with each of sixteen columns added.
///
/// The set's groups come in parts of equal length, each ordered by class and then by cell.
#[derive(Clone, Copy)]
pub(crate) struct StripCounts<'a> {
    /// The rows of each group.
    pub(crate) sizes: &'a [u32],
    pub(crate) parts: usize,
    pub(crate) classes: usize,
    /// The cells of one part.
    pub(crate) cells: usize,
    /// From every `stride`-th place on, a group's rows with each of `counted` values. The
    /// group's other rows have the last value.
    pub(crate) counts: &'a [Words],
    pub(crate) stride: usize,
    pub(crate) counted: usize,
}

/// Terms by count, for the gain and for the potential. An entry of zero is not known yet.
pub(crate) type TermsByCount = [Vec<u32>; 2];

/// The entry that stands for a term, which is never zero for a term in range.
pub(crate) fn entry(term: i32) -> u32 {
    (term ^ i32::MIN) as u32
}

/// With f(x) = x·log₂ x, the gain is Σ f(group + `to_group`) − Σ f(cell + `to_cell`). In the
/// potential, each group takes the place of a cell.
pub(crate) struct Logarithms<'a> {
    /// By class.
    pub(crate) to_group: &'a [f32],
    pub(crate) to_cell: f32,
    /// Each sum is multiplied by this, and then has its offset added.
    pub(crate) scale: f32,
    pub(crate) offsets: [f32; 2],
}

/// The sums of each lane, and the highest of them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LaneSums {
    pub(crate) lanes: [i32; WIDTH],
    pub(crate) highest: i32,
}

impl InstructionSet {
    on_vectors! {
        /// Sets the gains and, if wanted, the potentials, unless an entry is not known. `terms`
        /// has each kind of class, and last the cells.
        fn sum_looked_up(
            strip: &StripCounts<'_>,
            terms: &[TermsByCount],
            kind_of_class: &[u32],
            sums: &mut [LaneSums],
        ) -> bool
    }

    on_vectors! {
        /// Sets the gains and, if wanted, the potentials.
        fn sum_computed(strip: &StripCounts<'_>, terms: &Logarithms<'_>, sums: &mut [LaneSums])
    }
}

trait Totals<V> {
    fn add_group(&mut self, class: usize, rows: V);
    fn add_cell(&mut self, rows: V);
    /// Follows all the groups and cells into which the columns split one cell of the set.
    fn end_split(&mut self) {}
}

#[inline(always)]
fn add_all<V: Vector, T: Totals<V>>(strip: &StripCounts<'_>, mut totals: T) -> T {
    let StripCounts { sizes, parts, classes, cells, counts, stride, counted } = *strip;
    for part in 0..parts {
        for cell in part * classes * cells..(part * classes + 1) * cells {
            let mut left_in_cell = V::splat(0);
            for class in 0..classes {
                let group = cell + class * cells;
                let mut left = V::splat(sizes[group]);
                for count in &counts[group * stride..][..counted] {
                    left = left.sub(V::load(count));
                    totals.add_group(class, V::load(count));
                }
                totals.add_group(class, left);
                left_in_cell = left_in_cell.add(left);
            }
            totals.add_cell(left_in_cell);
            for value in 0..counted {
                let mut in_cell = V::splat(0);
                for class in 0..classes {
                    let group = cell + class * cells;
                    in_cell = in_cell.add(V::load(&counts[group * stride + value]));
                }
                totals.add_cell(in_cell);
            }
            totals.end_split();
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

struct LookedUp<'a, V> {
    terms: &'a [TermsByCount],
    kind_of_class: &'a [u32],
    with_potentials: bool,
    sums: [V; 2],
    lowest_entry: V,
}

impl<V: Vector> LookedUp<'_, V> {
    #[inline(always)]
    fn add(&mut self, sum: usize, kind: usize, rows: V) {
        let entries = rows.look_up(&self.terms[kind][sum]);
        self.lowest_entry = self.lowest_entry.min(entries);
        self.sums[sum] = self.sums[sum].add(entries.xor(V::splat(entry(0))));
    }
}

impl<V: Vector> Totals<V> for LookedUp<'_, V> {
    #[inline(always)]
    fn add_group(&mut self, class: usize, rows: V) {
        self.add(0, self.kind_of_class[class] as usize, rows);
        if self.with_potentials {
            self.add(1, self.kind_of_class[class] as usize, rows);
        }
    }

    #[inline(always)]
    fn add_cell(&mut self, rows: V) {
        self.add(0, self.terms.len() - 1, rows);
    }
}

#[inline(always)]
fn sum_looked_up<V: Vector>(
    strip: &StripCounts<'_>,
    terms: &[TermsByCount],
    kind_of_class: &[u32],
    sums: &mut [LaneSums],
) -> bool {
    let (with_potentials, zeros) = (sums.len() > 1, [V::splat(0); 2]);
    let start =
        LookedUp { terms, kind_of_class, with_potentials, sums: zeros, lowest_entry: V::splat(1) };
    let totals = add_all(strip, start);
    for (sums, total) in sums.iter_mut().zip(totals.sums) {
        *sums = lane_sums(total);
    }
    !totals.lowest_entry.words().0.contains(&0)
}

struct Computed<'a, V, const SUMS: usize> {
    terms: &'a Logarithms<'a>,
    /// Of the present split: its groups, and what the gain and the potential subtract. Short sums
    /// lose fewer digits.
    groups: V,
    charges: [V; SUMS],
    sums: [V; SUMS],
}

#[inline(always)]
fn float<V: Vector>(value: f32) -> V {
    V::splat(value.to_bits())
}

/// `sum` + x·log₂ x, where x is `rows` + `added`. It adds nothing for an x of zero.
#[inline(always)]
fn add_xlogx<V: Vector>(sum: V, rows: V, added: f32) -> V {
    const MANTISSA: u32 = f32::MANTISSA_DIGITS - 1;
    let x = rows.to_float().add_float(float(added));
    let mantissa = V::splat((1 << MANTISSA) - 1).select(x, float(1.0));
    let [first, middle @ .., last] = LOG_POLYNOMIAL;
    let mut slope = float::<V>(first);
    for coefficient in middle {
        slope = slope.mul_add(mantissa, float(coefficient));
    }
    let exponent = x.shift_right(MANTISSA).to_float().add_float(float(last - 127.0));
    x.mul_add(slope.mul_add(mantissa, exponent), sum)
}

impl<V: Vector, const SUMS: usize> Totals<V> for Computed<'_, V, SUMS> {
    #[inline(always)]
    fn add_group(&mut self, class: usize, rows: V) {
        self.groups = add_xlogx(self.groups, rows, self.terms.to_group[class]);
        if let Some(charge) = self.charges.get_mut(1) {
            *charge = add_xlogx(*charge, rows, self.terms.to_cell);
        }
    }

    #[inline(always)]
    fn add_cell(&mut self, rows: V) {
        self.charges[0] = add_xlogx(self.charges[0], rows, self.terms.to_cell);
    }

    #[inline(always)]
    fn end_split(&mut self) {
        for (sum, charge) in self.sums.iter_mut().zip(self.charges) {
            *sum = sum.add_float(charge.mul_add(float(-1.0), self.groups));
        }
        (self.groups, self.charges) = (float(0.0), [float(0.0); SUMS]);
    }
}

#[inline(always)]
fn sum_computed<V: Vector>(strip: &StripCounts<'_>, terms: &Logarithms<'_>, sums: &mut [LaneSums]) {
    #[inline(always)]
    fn set<V: Vector, const SUMS: usize>(
        strip: &StripCounts<'_>,
        terms: &Logarithms<'_>,
        sums: &mut [LaneSums],
    ) {
        let (groups, zeros) = (float::<V>(0.0), [float(0.0); SUMS]);
        let totals = add_all(strip, Computed { terms, groups, charges: zeros, sums: zeros });
        for (at, total) in totals.sums.into_iter().enumerate() {
            let scaled = total.mul_add(float(terms.scale), float(terms.offsets[at]));
            sums[at] = lane_sums(scaled.to_integer());
        }
    }
    if sums.len() > 1 { set::<V, 2>(strip, terms, sums) } else { set::<V, 1>(strip, terms, sums) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_are_as_close_as_promised() {
        for step in 0..100_000 {
            let x = 1.0 + step as f32 / 100_000.0;
            let found = f32::from_bits(add_xlogx(Words::default(), Words::default(), x).0[0]);
            let x = f64::from(x);
            assert!((f64::from(found) / x - x.log2()).abs() < LOG_ERROR, "at {x}");
        }
    }
}
