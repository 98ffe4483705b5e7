use std::ops::ControlFlow;

use proptest::prelude::*;
use statrs::function::gamma::ln_gamma;

use super::{Case, cases, close, scores};
use crate::base::Control;
use crate::count::{
    AtomTables, AtomTerms, Atoms, CacheBuffers, ConditionalEntropy, CountCache, Counter,
    KernelTables, Keys, Partition, Renumbering, Visit, can_pair,
};
use crate::score::{Bound, Prior, Score, Sums, Terms};
use crate::search::assess::assess;
use crate::table::Table;

/// Compares each child's sums with those of its own partition.
fn checked(
    table: &Table<'_>,
    terms: &Terms<'_>,
    parent: &Partition,
    rounded: bool,
    visited: &mut Vec<u32>,
) -> impl Visit {
    move |column, bounds: Sums, exact: &mut dyn FnMut() -> Sums| {
        let sums = parent.clone().split_by(table, &[column]).sums(table, terms);
        assert_eq!(exact(), sums);
        assert!(bounds.gain >= sums.gain && bounds.potential >= sums.potential);
        assert!(rounded || bounds == sums);
        visited.push(column);
        ControlFlow::Continue(())
    }
}

proptest! {
    #![proptest_config(crate::base::seeded::config(100))]

    /// Each variable has a coarse and a fine coding, which are nested unless `is_apart`.
    #[test]
    fn the_cache_agrees_with_splitting(
        seed: u64, rows in 150..3000_usize, depth in 0..3_u32, is_apart: [bool; 6],
        scores in [scores(), scores()],
    ) {
        let mut case = Case { weights: None, ..Case::random(seed, rows, 12) };
        for (at, is_apart) in is_apart.into_iter().enumerate() {
            case.variables[2 * at..][..2].fill(at as u32);
            if !is_apart {
                case.columns[2 * at] = case.columns[2 * at + 1].iter().map(|code| code % 3).collect();
            }
        }
        let (cache, buffers) = (CountCache::default(), &mut CacheBuffers::default());
        case.with_table(|table| {
            for (coding, score) in (0..).zip(scores) {
                let objective = score.fit(&table.class_rows, Bound::Ceiling).unwrap();
                let terms = Terms::new(&*objective, &table.class_rows);
                let parent = Vec::from_iter((0..depth).map(|at| 10 - 2 * at + coding));
                let cells = Partition::whole(table, &terms).split_by(table, &parent);
                let divided = cache.divide(table, &parent, &Vec::from_iter(0..8));
                for column in divided.unwrap_or_default().0 {
                    let sums = cells.clone().split_by(table, &[column]).sums(table, &terms);
                    assert_eq!(cache.sums((table, &terms), &parent, column, buffers), sums);
                }
            }
        });
    }

    /// Rows enough for several blocks and for counts that wrap; columns enough for two windows.
    #[test]
    fn lanes_and_histogram_agree_with_splitting(
        seed: u64, rows in 2..2500_usize, width in 4..60_usize, depth in 0..4_u32, score in scores(),
    ) {
        Case::random(seed, rows, width).with_table(|table| {
            let objective = score.fit(&table.class_rows, Bound::Ceiling).unwrap();
            let terms = Terms::new(&*objective, &table.class_rows);
            let parent = Partition::whole(table, &terms).split_by(table, &Vec::from_iter(0..depth));
            let all: Vec<_> = (0..width as u32).collect();
            for kernel_tables in [None, KernelTables::new(&terms)] {
                let mut counter = Counter::new(table, &terms, kernel_tables.as_ref());
                let paired: Vec<_> = all.iter().copied().filter(|&c| kernel_tables.is_some() && table.weights.is_none() && can_pair(&table.packed, depth, &[c])).collect();
                for (partner, candidates) in [(None, &all), (Some(depth), &paired)] {
                    let base = parent.clone().split_by(table, partner.as_slice());
                    let mut visited = Vec::new();
                    let visit = checked(table, &terms, &base, kernel_tables.is_some(), &mut visited);
                    assert!(counter.partition_children(&parent, partner, candidates, visit).is_continue());
                    visited.sort_unstable();
                    assert_eq!(&visited, candidates);
                }
            }
        });
    }

    /// Rows enough for joint tables, and children with more entries than a 16-bit key holds.
    #[test]
    fn grids_agree_with_splitting(
        seed: u64, rows in 2..2500_usize, width in 7..20_u32, depth in 0..7_u32, compact: u8, score in scores(),
    ) {
        Case::random(seed, rows, width as usize).with_table(|table| {
            let objective = score.fit(&table.class_rows, Bound::Ceiling).unwrap();
            let terms = Terms::new(&*objective, &table.class_rows);
            let (mut keys, mut parent) = (Keys::classes(table.target), Partition::whole(table, &terms));
            for column in 0..depth {
                let mut child = Keys::default();
                child.extend(&keys, table.columns[column as usize]);
                if compact >> column & 1 == 1 {
                    child.compact(table.target.levels(), &mut Renumbering::default());
                }
                if child.entries().is_some() {
                    (keys, parent) = (child, parent.split_by(table, &[column]));
                }
            }
            let entries = keys.entries().unwrap() as f64;
            let candidates: Vec<_> = (0..width).filter(|&c| entries * table.levels(c) < 3e5).collect();
            for kernel_tables in [None, KernelTables::new(&terms)] {
                let mut visited = Vec::new();
                let mut visit = checked(table, &terms, &parent, kernel_tables.is_some(), &mut visited);
                let mut counter = Counter::new(table, &terms, kernel_tables.as_ref());
                assert!(counter.grid_children(&keys, &candidates, &mut visit).is_continue());
                drop(visit);
                assert_eq!(visited, candidates);
            }
        });
    }

    /// Walks down one path, giving up the first few candidates at each step and some others.
    #[test]
    fn atoms_agree_with_splitting(
        seed: u64, rows in 2..600_usize, width in 2..40_u32, given in 0..3_usize, skips: [u8; 6], score in scores(),
    ) {
        Case::random(seed, rows, width as usize).with_table(|table| {
            let objective = score.fit(&table.class_rows, Bound::Ceiling).unwrap();
            let terms = Terms::new(&*objective, &table.class_rows);
            let mut columns: Vec<_> = (0..width).filter(|&c| table.levels(c) > 1.0).collect();
            while !Atoms::can_hold(table, columns.iter().copied()) {
                columns.pop().unwrap();
            }
            let mut candidates = columns.split_off(given.min(columns.len()));
            let (tables, mut atoms) = (AtomTables::new(table, &terms), Atoms::default());
            atoms.start(table, AtomTerms { tables: &tables, terms: &terms }, &columns, &candidates);
            let mut has_gaps = false;
            for skip in skips.map(usize::from) {
                let parent = Partition::whole(table, &terms).split_by(table, &columns);
                let left = parent.clone().split_by(table, &candidates).conditional_entropy(table, &terms);
                let mut visited = Vec::new();
                let flow = atoms.children(&candidates, |column, sums: Sums, _: &mut dyn FnMut() -> Sums| {
                    visited.push((column, sums));
                    ControlFlow::Continue(())
                });
                assert!(flow.is_continue() && visited.iter().map(|(column, _)| column).eq(&candidates));
                for (column, sums) in visited {
                    let child = parent.clone().split_by(table, &[column]);
                    let Sums { gain, potential } = child.sums(table, &terms);
                    let (ceiling, tightest) = (atoms.ceiling(column), gain + child.conditional_entropy(table, &terms) - left);
                    assert!(ceiling == tightest || has_gaps && ceiling > tightest - rows as i64);
                    assert_eq!(sums, Sums { gain, potential: potential.min(ceiling) });
                }
                if candidates.len() < skip % 3 + 3 {
                    break;
                }
                candidates.drain(..skip % 3);
                if skip > 200 {
                    candidates.remove(1);
                    has_gaps = true;
                }
                atoms.narrow(candidates.iter().copied());
                atoms.push(candidates[0]);
                columns.push(candidates.remove(0));
            }
        });
    }

    #[test]
    fn conditional_entropy_agrees_with_splitting(case in cases(12), depth in 0..3_u32) {
        case.with_table(|table| {
            let objective = Score::Plugin.fit(&table.class_rows, Bound::Ceiling).unwrap();
            let (terms, width) = (Terms::new(&*objective, &table.class_rows), table.columns.len() as u32);
            let mut conditional_entropy = ConditionalEntropy::default();
            // A second round shows that nothing is left over from the first.
            for given in [depth.min(width), 0] {
                let mut partition = Partition::whole(table, &terms).split_by(table, &Vec::from_iter(0..given));
                assert_eq!(conditional_entropy.start(&partition, table, &terms), partition.sums(table, &terms).gain);
                for column in (0..width).rev() {
                    assert_eq!(conditional_entropy.value(), partition.conditional_entropy(table, &terms));
                    conditional_entropy.split(&table.minority(column), table, &terms.xlogx);
                    partition = partition.split_by(table, &[column]);
                }
                assert_eq!(conditional_entropy.value(), partition.conditional_entropy(table, &terms));
            }
        });
    }

    /// With 14 columns the possible cells pass what a key or a table of counts can hold.
    #[test]
    fn assessments_match_their_definition(case in prop_oneof![cases(3), cases(14), cases(60)]) {
        let set: Vec<_> = (0..case.columns.len()).collect();
        let assessed = case.with_table(|table| assess(table, std::slice::from_ref(&set), &[2.0], &Control::default()));
        let assessed = assessed.unwrap().remove(0);

        let (cells, classes) = (case.class_counts_by_cell(&set), case.class_counts_by_cell(&[]).remove(0));
        let rows: f64 = classes.iter().sum();
        let information = -classes.iter().map(|n| n * (n / rows).ln()).sum::<f64>();
        let (mut likelihood, mut left_out) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        for prior in (-3..=12).map(|power| 2_f64.powi(power)) {
            let (mut sum, mut predicted) = (0.0, 0.0);
            for cell in &cells {
                let size: f64 = cell.iter().sum();
                sum += ln_gamma(prior) - ln_gamma(size + prior);
                for (count, class) in cell.iter().zip(&classes).filter(|(count, _)| **count > 0.0) {
                    let added = prior * class / rows;
                    sum += ln_gamma(count + added) - ln_gamma(added);
                    predicted += count * ((count - 1.0 + added) / (size - 1.0 + prior)).ln();
                }
            }
            (likelihood, left_out) = (likelihood.max(sum), left_out.max(predicted));
        }
        prop_assert!((assessed.log_bayes_factor - likelihood - information).abs() < 1e-7);
        prop_assert!(close(assessed.explained, 1.0 + left_out / information));
        let smoothed = case.score(&set, Score::Smi { alpha: 2.0, prior: Prior::Marginal });
        prop_assert!(close(assessed.smoothed[0], smoothed));
    }
}
