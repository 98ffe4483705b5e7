//! Every level that the processor has, against naive code.

use std::array::from_fn;
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::agreement::{Bytes, LARGEST_GROUP, MISSING};
use super::bit_matrix::{Groups, ROWS_PER_VECTOR, RowFilter, SLOTS, Slot, WORDS_AT_ONCE};
use super::lanes::{Counts, LANES, Overflow, PackedRow, SMALL, Selector, SmallTerms};
use super::planes::{Large, Planes};
use super::ranks::{self, Distances, Neighborhood, Rank};
use super::strip_sums::{LOG_ERROR, LaneSums, Logarithms, StripCounts, entry};
use super::{InstructionSet, WIDTH, Words};

fn draw<T>(count: usize, mut one: impl FnMut() -> T) -> Vec<T> {
    (0..count).map(|_| one()).collect()
}

fn bit(words: &Words, lane: usize, bit: usize) -> u32 {
    words.0[lane] >> bit & 1
}

fn check_radii<T: Rank + std::fmt::Debug>(
    points: &[Vec<usize>],
    k: usize,
    bound: usize,
    cut: usize,
) {
    let axis = |axis: usize| points.iter().map(|point| T::of(point[axis])).collect();
    let axes: Vec<Vec<T>> = (0..points[0].len()).map(axis).collect();
    let queries = cut..points.len().min(cut + ranks::LANES);
    let expected = from_fn(|lane| {
        let query = &points[(cut + lane).min(queries.end - 1)];
        let distance = |point: &Vec<usize>| {
            point.iter().zip(query).map(|(a, &b)| a.abs_diff(b)).max().unwrap()
        };
        let mut distances: Vec<usize> = points.iter().map(distance).collect();
        distances.sort_unstable();
        T::of(distances[k].min(bound + 1))
    });
    let scan =
        Neighborhood { axes: &axes, queries, candidates: &[0..cut, cut..points.len()], bound, k };
    for on in InstructionSet::available() {
        let mut distances = vec![Distances::default(); points.len()];
        assert_eq!(on.radii(&scan, &mut distances), expected, "{on:?}");
    }
}

/// The search's tests have short chunks, so the high digits are tested here.
#[test]
fn rows_are_counted_up_to_the_largest_group() {
    let row = |row: u32| Words(from_fn(|lane| (row * 0x0101_0107) << lane | 1 << 31));
    let matrix: Vec<_> = (0..200).map(row).collect();
    for length in [0, 16, 240, 256, 272, 4096, 65_520] {
        let rows: Vec<_> = (0..length).map(|at| at * 7 % 200).collect();
        let ones = |slot, lane| -> u32 {
            rows.iter().map(|&row| bit(&matrix[row as usize], lane, slot)).sum()
        };
        let expected: [_; SLOTS] = from_fn(|slot| Words(from_fn(|lane| 1 + ones(slot, lane))));
        for on in InstructionSet::available() {
            let mut counts = [Words([1; WIDTH]); SLOTS];
            let groups = Groups { rows: &rows, bounds: &[0, length / 16], slots: 0..SLOTS };
            on.count_rows(&matrix, &groups, true, &mut counts);
            assert_eq!(counts, expected, "{on:?} on {length} rows");
        }
    }
}

proptest! {
    #![proptest_config(crate::base::seeded::config(300))]

    #[test]
    fn radii_are_those_of_sorting(
        (points, bound) in (1..8usize, prop_oneof![Just(3usize), Just(200), Just(32_766)])
            .prop_flat_map(|(dims, top)| (vec(vec(0..=top, dims), 2..70), 0..=top)),
        k: prop::sample::Index,
        cut: prop::sample::Index,
    ) {
        let (k, cut) = (1 + k.index(points.len() - 1), cut.index(points.len()));
        check_radii::<i16>(&points, k, bound, cut);
        check_radii::<i32>(&points, k, bound, cut);
        let far = Vec::from_iter(points.iter().map(|point| point.iter().map(|x| x << 9).collect()));
        check_radii::<i32>(&far, k, bound << 9, cut);
    }
}

proptest! {
    #![proptest_config(crate::base::seeded::config(40))]

    #[test]
    fn common_ones_are_counted(seed: u64, eights in 1..70_usize, is_full: bool) {
        let (rng, length) = (&mut ChaCha8Rng::seed_from_u64(seed), eights * WORDS_AT_ONCE);
        let mut long = || if is_full { u64::MAX } else { rng.random() };
        let (fours, sets) = (draw(length - 3, || from_fn(|_| long())), draw(2 * length - 6, &mut long));
        let planes = draw(length, || Words(from_fn(|_| long() as u32)));
        let mask = draw(length, || long() as u32);
        let shared: [[u32; 4]; 2] = from_fn(|set| from_fn(|at| {
            fours.iter().zip(&sets[set * fours.len()..]).map(|(four, word)| (four[at] & word).count_ones()).sum()
        }));
        let common = |lane: usize| planes.iter().zip(&mask).map(|(words, word)| (words.0[lane] & word).count_ones()).sum::<u32>();
        for on in InstructionSet::available() {
            let (mut found, mut count) = ([[0; 4]; 2], Words([5; WIDTH]));
            on.count_shared(&fours, &sets, &mut found, |counts| counts);
            on.count_common(&planes, &mask, &mut count);
            prop_assert_eq!((found, count.0), (shared, from_fn(|lane| 5 + common(lane))), "{:?}", on);
        }
    }

    #[test]
    fn bits_are_packed_and_unpacked(seed: u64, used in 1..=SLOTS, listed in 1..6_usize) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let planes = draw(used, || from_fn::<_, WIDTH, _>(|_| [Words(rng.random())]));
        let slots: Vec<Slot<'_>> = planes.iter().map(|slot| from_fn(|lane| &slot[lane][..])).collect();
        let rows = draw(listed * WIDTH, || rng.random_range(0..ROWS_PER_VECTOR as u32));
        for on in InstructionSet::available() {
            let (mut matrix, mut unpacked) = ([[Words::default(); ROWS_PER_VECTOR]], vec![Vec::new(); used]);
            on.pack_rows(&slots, 0, &mut matrix);
            on.unpack_rows(&matrix[0], &rows, &mut unpacked);
            for (slot, lane) in (0..used * WIDTH).map(|at| (at / WIDTH, at % WIDTH)) {
                for (at, row) in rows.iter().map(|&row| row as usize).enumerate() {
                    let expected = bit(&planes[slot][lane][0], row / 32, row % 32);
                    assert_eq!(bit(&matrix[0][row], lane, slot), expected, "{on:?}");
                    assert_eq!(bit(&unpacked[slot][at / 32], lane, at % 32), expected, "{on:?}");
                }
            }
        }
    }

    #[test]
    fn agreeing_pairs_are_counted(seed: u64, size in prop_oneof![2..5_usize, 5..=LARGEST_GROUP], has_gaps: bool) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let rows = draw(40, || Bytes(from_fn(|_| rng.random_range(0..3))));
        let groups = draw(255 / (size * (size - 1) / 2), || draw(size, || rng.random_range(0..20_u32)));
        let groups = Vec::from_iter(groups.iter().map(Vec::as_slice));
        let mut expected = [0; LANES];
        for (group, b) in groups.iter().flat_map(|group| (0..size).map(move |b| (group, b))) {
            for (a, lane) in (0..b * LANES).map(|at| (at / LANES, at % LANES)) {
                let [a, b] = [a, b].map(|at| rows[2 * group[at] as usize].0[lane]);
                expected[lane] += u8::from(a == b || has_gaps && [a, b].contains(&MISSING));
            }
        }
        for on in InstructionSet::available() {
            prop_assert_eq!(on.agreeing_pairs(&rows, 2, &groups, size, has_gaps), expected, "{:?}", on);
        }
    }

    #[test]
    fn rows_are_filtered(seed: u64, vectors in 0..11_usize, flag in 0..32_usize) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let [rows, flags] = from_fn(|_| draw(vectors * WIDTH, || rng.random::<u32>()));
        let filter = RowFilter { rows: &rows, flags: &flags, bounds: &[0, vectors as u32], flag: 1 << flag };
        let mut expected = Vec::from_iter((0..rows.len()).filter(|&at| flags[at] >> flag & 1 == 1).map(|at| rows[at]));
        let size = expected.len();
        expected.resize(size.next_multiple_of(WIDTH), 0);
        for on in InstructionSet::available() {
            let (mut kept, mut ends, mut sizes) = (vec![7; rows.len() + WIDTH], vec![0], [0]);
            on.filter_rows(&filter, &mut kept, &mut ends, &mut sizes);
            prop_assert_eq!((&kept[..ends[1] as usize * WIDTH], sizes), (&expected[..], [size as u32]), "{:?}", on);
        }
    }

    #[test]
    fn lanes_are_counted_and_summed(seed: u64, spans in 1..600_usize, longest in prop_oneof![Just(8), Just(300)]) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (packed, tables): (Vec<PackedRow>, [SmallTerms; 2]) = (draw(50, || rng.random()), rng.random());
        let selectors: [_; 2] = from_fn(|_| {
            let mask: [u8; LANES] = from_fn(|_| rng.random_range(0..4) << rng.random_range(0..7));
            Selector { byte: from_fn(|_| rng.random_range(0..16)), mask, value: mask.map(|mask| mask & rng.random::<u8>()) }
        });
        let mut rows = Vec::new();
        let spans: Vec<Range<usize>> = draw(spans.min(20_000 / longest), || {
            let start = rows.len();
            rows.extend(draw(rng.random_range(0..longest), || rng.random_range(0..50_u32)));
            start..rows.len()
        });
        let (mut sums, mut large) = ([[0; LANES]; 2], Vec::new());
        for (number, span) in spans.iter().enumerate() {
            let mut lanes = 0;
            for lane in 0..LANES {
                let passes = |row: u32, s: &Selector| packed[row as usize][s.byte[lane] as usize] & s.mask[lane] == s.value[lane];
                let count = rows[span.clone()].iter().filter(|&&row| selectors.iter().all(|s| passes(row, s))).count();
                if count >= SMALL || span.len() > 255 {
                    lanes |= 1 << lane;
                } else {
                    (0..2).for_each(|at| sums[at][lane] += u32::from(tables[at][count]));
                }
            }
            large.extend((lanes != 0).then_some((number as u32, lanes)));
        }
        for on in InstructionSet::available() {
            let (mut running, mut overflows) = (vec![Counts([9; LANES]); rows.len() + 1], vec![Overflow::default(); spans.len()]);
            on.running_counts(selectors.each_ref().map(|s| (&packed[..], s)), &rows, &mut running);
            let (found, count) = on.sum_small(&running, spans.iter().map(|span| (span.end, &tables)), &mut overflows);
            let noted = Vec::from_iter(overflows[..count].iter().map(|each| (each.span, each.lanes)));
            prop_assert_eq!((found, &noted), (sums, &large), "{:?}", on);
        }
    }

    #[test]
    fn planes_are_summed(seed: u64, cells in 1..100_usize, classes in 2..5_usize, most in prop_oneof![Just(5), Just(20), Just(8000)]) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut counts = draw(cells * classes, || rng.random_range(0..most));
        counts.extend(rng.random::<[u16; LANES]>());
        let mut table = || from_fn(|count| if count == 0 { 0 } else { rng.random() });
        let (group_terms, cell_terms) = (&[[table(), table()], [table(), table()]], &table());
        let kind_of_class = &draw(classes, || rng.random_range(0..2));
        let (mut sums, mut large) = ([0; 3], Vec::new());
        for cell in 0..cells {
            let groups = (0..classes).map(|class| (kind_of_class[class] as u16, counts[class * cells + cell]));
            for (kind, count) in groups.clone().chain([(2, groups.map(|group| group.1).sum())]) {
                match (group_terms.get(usize::from(kind)), usize::from(count)) {
                    (_, SMALL..) => large.push((kind, count)),
                    (Some(tables), count) => (0..2).for_each(|at| sums[at] += i64::from(tables[at][count])),
                    (None, count) => sums[2] += i64::from(cell_terms[count]),
                }
            }
        }
        large.sort_unstable();
        for on in InstructionSet::available() {
            let mut room = vec![Large::default(); large.len() + LANES];
            let (found, count) = on.sum_planes(&Planes { counts: &counts, cells, kind_of_class, group_terms, cell_terms }, &mut room);
            let mut noted = Vec::from_iter(room[..count].iter().map(|each| (each.kind, each.count)));
            noted.sort_unstable();
            prop_assert_eq!((found, &noted), (sums, &large), "{:?}", on);
        }
    }

    /// One cell of two classes, split by columns of two values.
    #[test]
    fn strips_are_summed(seed: u64, sizes in [1..500_u32, 1..500_u32], added in 0.0..2.0_f32) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let counts = sizes.map(|size| Words(from_fn(|_| rng.random_range(0..=size))));
        let strip = StripCounts { sizes: &sizes, parts: 1, classes: 2, cells: 1, counts: &counts, stride: 1, counted: 1 };
        // By kind of class, and last the cells; then for the gain and the potential.
        let term = |kind: usize, sum: usize, rows: u32| {
            let f = |added: f32| (rows as f32 + added) * (rows as f32 + added).max(1e-30).log2();
            (1000.0 * if kind == 2 { -f(2.0 * added) } else { f(added) - sum as f32 * f(2.0 * added) }) as i32
        };
        let terms: [_; 3] = from_fn(|kind| from_fn(|sum| (0..1000).map(|rows| entry(term(kind, sum, rows))).collect()));
        let expected: [[i32; WIDTH]; 2] = from_fn(|sum| from_fn(|lane| {
            let [a, b] = counts.map(|counts| counts.0[lane]);
            let split = |a, b| term(0, sum, a) + term(1, sum, b) + if sum == 0 { term(2, 0, a + b) } else { 0 };
            split(a, b) + split(sizes[0] - a, sizes[1] - b)
        }));
        let logarithms = Logarithms { to_group: &[added; 2], to_cell: 2.0 * added, scale: 1000.0, offset: 0.0 };
        let slack = 2200.0 * LOG_ERROR * f64::from(sizes[0] + sizes[1] + 12) + 8.0;
        for on in InstructionSet::available() {
            let [mut looked_up, mut computed] = [[LaneSums::default(); 2]; 2];
            prop_assert!(on.sum_looked_up(&strip, &terms, &[0, 1], &mut looked_up));
            prop_assert_eq!(looked_up.map(|sums| sums.lanes), expected, "{:?}", on);
            on.sum_computed(&strip, &logarithms, &mut computed);
            let mut gains = [LaneSums::default()];
            on.sum_computed(&strip, &logarithms, &mut gains);
            // The computed potentials lack the terms of two empty cells.
            let expected = [expected[0], expected[1].map(|sum| sum - 2 * term(2, 0, 0)), expected[0]];
            for (sums, expected) in computed.iter().chain(&gains).zip(expected) {
                prop_assert!(sums.lanes.iter().zip(expected).all(|(a, b)| f64::from(a.abs_diff(b)) < slack), "{:?}", on);
                prop_assert_eq!(Some(&sums.highest), sums.lanes.iter().max());
            }
        }
    }
}
