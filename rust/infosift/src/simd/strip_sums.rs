//! Sums a score's terms over the tables of counts of sixteen sets at once.
//!
//! Terms of the form x·log x are computed, which on many processors is several times as fast as
//! looking them up. Any others are looked up.

use super::dispatch::kernels;
use super::vector::{Vector, WIDTH, Words};

/// The minimax polynomial for log₂ on 1 to 2, highest power first.
const LOG_POLYNOMIAL: [f32; 5] =
    [-0.081_615_99, 0.645_142_8, -2.120_674_6, 4.070_089, -2.512_853_4];
/// The most that a logarithm is off, but for the rounding of its last digit.
pub(crate) const LOG_ERROR: f64 = 1e-4;
const LOG_SCALE: f32 = (1 << 23) as f32;
/// Arithmetic is slow on the tiniest floats, and fewer added rows than this change no sum.
pub(crate) const FEWEST_ADDED_ROWS: f32 = 1e-20;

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

/// With h(x) = x·log₂(x / (cell + `to_cell`)), the gain is Σ h(group + `to_group`). The potential
/// takes Σ h(group + `to_cell`) from that, and adds h(`to_cell`) for each group of a cell but one.
pub(crate) struct Logarithms<'a> {
    /// By class. They add up to `to_cell`.
    pub(crate) to_group: &'a [f32],
    pub(crate) to_cell: f32,
    /// Each sum is multiplied by this, and then has the offset added.
    pub(crate) scale: f32,
    pub(crate) offset: f32,
}

/// The sums of each lane, and the highest of them.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LaneSums {
    pub(crate) lanes: [i32; WIDTH],
    pub(crate) highest: i32,
}

kernels! {
    /// Sets the gains and, if wanted, the potentials, unless an entry is not known. `terms`
    /// has each kind of class, and last the cells.
    fn sum_looked_up(
        strip: &StripCounts<'_>,
        terms: &[TermsByCount],
        kind_of_class: &[u32],
        sums: &mut [LaneSums],
    ) -> bool = sum_looked_up::<Line>;

    /// Sets the gains and, if wanted, the potentials.
    fn sum_computed(strip: &StripCounts<'_>, terms: &Logarithms<'_>, sums: &mut [LaneSums])
        = sum_computed::<Line>;
}

trait StripTotals<V> {
    fn add_cell(&mut self, rows: V);
    /// Follows its cell.
    fn add_group(&mut self, class: usize, rows: V);
    /// Follows all the groups and cells into which the columns split one cell of the set.
    fn end_split(&mut self) {}
}

#[inline(always)]
fn add_all<V: Vector, T: StripTotals<V>>(strip: &StripCounts<'_>, mut totals: T) -> T {
    let StripCounts { sizes, parts, classes, cells, counts, stride, counted } = *strip;
    for part in 0..parts {
        for cell in part * classes * cells..(part * classes + 1) * cells {
            let group = |class: usize| cell + class * cells;
            let mut left_in_cell = V::splat((0..classes).map(|class| sizes[group(class)]).sum());
            for value in 0..counted {
                let mut in_cell = V::splat(0);
                for class in 0..classes {
                    in_cell = in_cell.add(V::load(&counts[group(class) * stride + value]));
                }
                left_in_cell = left_in_cell.sub(in_cell);
                totals.add_cell(in_cell);
                for class in 0..classes {
                    totals.add_group(class, V::load(&counts[group(class) * stride + value]));
                }
            }
            totals.add_cell(left_in_cell);
            for class in 0..classes {
                let mut left = V::splat(sizes[group(class)]);
                for count in &counts[group(class) * stride..][..counted] {
                    left = left.sub(V::load(count));
                }
                totals.add_group(class, left);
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
        self.lowest_entry = self.lowest_entry.min_unsigned(entries);
        self.sums[sum] = self.sums[sum].add(entries.xor(V::splat(entry(0))));
    }
}

impl<V: Vector> StripTotals<V> for LookedUp<'_, V> {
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
    /// One over the present cell.
    per_row: V,
    /// Of the present split, as short sums lose fewer digits: the gain, and what the potential
    /// takes from it.
    split: [V; SUMS],
    sums: [V; SUMS],
}

#[inline(always)]
fn float<V: Vector>(value: f32) -> V {
    V::splat(value.to_bits())
}

/// 2²³·log₂ of a share below 2. It is finite for a share of zero.
#[inline(always)]
fn scaled_log<V: Vector>(share: V) -> V {
    // Read as an integer, a float is 2²³·(exponent + 126 + mantissa).
    let [a, b, c, d, e] = LOG_POLYNOMIAL;
    let constant = V::splat(((e * LOG_SCALE) as i32 - (126 << 23)) as u32);
    let mantissa = share.or(float(1.0));
    let mut slope = float::<V>(a * LOG_SCALE);
    for coefficient in [b, c, d - 1.0] {
        slope = slope.mul_add(mantissa, float(coefficient * LOG_SCALE));
    }
    slope.mul_add(mantissa, share.add(constant).to_float())
}

impl<V: Vector, const SUMS: usize> StripTotals<V> for Computed<'_, V, SUMS> {
    #[inline(always)]
    fn add_cell(&mut self, rows: V) {
        let Logarithms { to_group, to_cell, .. } = *self.terms;
        let cell = rows.to_float().add_floats(float(to_cell.max(FEWEST_ADDED_ROWS)));
        self.per_row = float::<V>(1.0).div_floats(cell);
        if let Some(taken) = self.split.get_mut(1) {
            let log = scaled_log(self.per_row.mul_floats(float(to_cell)));
            *taken = log.mul_add(float(to_cell * (1.0 - to_group.len() as f32)), *taken);
        }
    }

    #[inline(always)]
    fn add_group(&mut self, class: usize, rows: V) {
        let added = [self.terms.to_group[class], self.terms.to_cell];
        for (sum, added) in self.split.iter_mut().zip(added) {
            let x = rows.to_float().add_floats(float(added));
            *sum = x.mul_add(scaled_log(x.mul_floats(self.per_row)), *sum);
        }
    }

    #[inline(always)]
    fn end_split(&mut self) {
        let split = std::mem::replace(&mut self.split, [float(0.0); SUMS]);
        self.sums[0] = self.sums[0].add_floats(split[0]);
        if let Some(sum) = self.sums.get_mut(1) {
            *sum = sum.add_floats(split[SUMS - 1].mul_add(float(-1.0), split[0]));
        }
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
        let (per_row, zeros) = (float::<V>(0.0), [float(0.0); SUMS]);
        let totals = add_all(strip, Computed { terms, per_row, split: zeros, sums: zeros });
        for (at, total) in totals.sums.into_iter().enumerate() {
            let scaled = total.mul_add(float(terms.scale / LOG_SCALE), float(terms.offset));
            sums[at] = lane_sums(scaled.to_integer());
        }
    }
    match (sums.len(), strip.classes) {
        // Two classes are compiled apart, so that the loops over them are unrolled.
        (1, 2) => set::<V, 1>(&StripCounts { classes: 2, ..*strip }, terms, sums),
        (_, 2) => set::<V, 2>(&StripCounts { classes: 2, ..*strip }, terms, sums),
        (1, _) => set::<V, 1>(strip, terms, sums),
        _ => set::<V, 2>(strip, terms, sums),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_are_as_close_as_promised() {
        for step in 0..100_000 {
            let share = (1.0 + step as f32 / 100_000.0) / (1 << (step % 20)) as f32;
            let found = f32::from_bits(scaled_log(float::<Words>(share)).0[0]) / LOG_SCALE;
            assert!((f64::from(found) - f64::from(share).log2()).abs() < LOG_ERROR, "at {share}");
        }
    }
}
