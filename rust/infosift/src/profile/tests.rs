//! The search against its definition, worked out rule by rule with nothing shared or skipped.

use std::collections::BTreeMap;
use std::ops::Range;

use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::cover::minimal_cover;
use super::partition::{Counters, StrippedPartition};
use super::sieve::Sieve;
use super::target::Target;
use super::*;
use crate::Column;
use crate::base::{Control, Error, Run};

type Table = Vec<Vec<u32>>;

fn counts<T: Ord>(values: impl Iterator<Item = T>) -> Vec<f64> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0.0) += 1.0);
    counts.into_values().collect()
}

fn choose(n: f64, k: f64) -> f64 {
    (0..k as u32).map(f64::from).map(|i| (n - i).max(0.0) / (k - i)).product()
}

fn is_covered(table: &Table, set: &[usize], row: usize, options: &Options) -> bool {
    !options.skip_missing || set.iter().all(|&c| Some(table[c][row]) != options.missing[c])
}

/// The class counts in each cell of a set, and overall, on the rows where the target is present.
struct Crosstab {
    cells: Vec<Vec<f64>>,
    classes: Vec<f64>,
    rows: f64,
}

impl Crosstab {
    fn new(table: &Table, set: &[usize], target: usize, options: &Options) -> Self {
        let mut cells = BTreeMap::<Vec<u32>, Vec<u32>>::new();
        for (row, &class) in table[target].iter().enumerate() {
            if Some(class) != options.missing[target] && is_covered(table, set, row, options) {
                cells.entry(set.iter().map(|&c| table[c][row]).collect()).or_default().push(class);
            }
        }
        let classes = counts(cells.values().flatten());
        let cells = cells.values().map(|cell| counts(cell.iter())).collect();
        Self { cells, rows: classes.iter().sum(), classes }
    }

    fn repeats(&self) -> f64 {
        self.rows - self.cells.len() as f64
    }

    fn violations(&self) -> f64 {
        self.rows - self.cells.iter().map(|c| c.iter().copied().fold(0.0, f64::max)).sum::<f64>()
    }

    fn target_pdep(&self) -> f64 {
        self.classes.iter().map(|count| (count / self.rows).powi(2)).sum()
    }

    fn breaks(&self) -> f64 {
        self.repeats() * (1.0 - self.target_pdep()) * self.rows / (self.rows - 1.0)
    }

    fn score(&self, measure: Measure) -> f64 {
        let n = self.rows;
        let sizes = || self.cells.iter().map(|cell| cell.iter().sum::<f64>());
        let joint =
            || self.cells.iter().zip(sizes()).flat_map(|(c, a)| c.iter().map(move |&k| (k, a)));
        let score = match measure {
            Measure::Rfi => {
                let entropy: f64 = self.classes.iter().map(|b| -b / n * (b / n).ln()).sum();
                let information = entropy + joint().map(|(k, a)| k / n * (k / a).ln()).sum::<f64>();
                let mut hypergeometric = 0.0;
                for (a, &b) in sizes().flat_map(|a| self.classes.iter().map(move |b| (a, b))) {
                    for k in (1..=a.min(b) as u32).map(f64::from) {
                        let probability = choose(b, k) * choose(n - b, a - k) / choose(n, a);
                        hypergeometric += probability * k / n * (k * n / (a * b)).ln();
                    }
                }
                (information - hypergeometric) / (entropy - hypergeometric)
            }
            Measure::Mu => {
                let pdep: f64 = joint().map(|(k, a)| k * k / (n * a)).sum();
                1.0 - (1.0 - pdep) / (1.0 - self.target_pdep()) * (n - 1.0) / self.repeats()
            }
            Measure::G3 => 1.0 - self.violations() / self.repeats(),
        };
        score.max(0.0)
    }
}

fn by_definition(table: &Table, options: &Options) -> Profile {
    let rows = table[0].len();
    let repeats = |set: &[usize]| {
        rows - counts((0..rows).map(|r| Vec::from_iter(set.iter().map(|&c| table[c][r])))).len()
    };
    let within = |small: &[usize], large: &[usize]| small.iter().all(|c| large.contains(c));
    let (constants, varying): (Vec<_>, Vec<_>) =
        (0..table.len()).partition(|&c| repeats(&[c]) == rows - 1);
    let mut sets: Vec<Vec<usize>> = (1..1 << table.len())
        .map(|bits| (0..table.len()).filter(|c| bits >> c & 1 == 1).collect())
        .filter(|set: &Vec<_>| set.len() <= options.max_size && within(set, &varying))
        .collect();
    sets.sort_by_key(Vec::len);

    let mut found = Profile { constants, ..Profile::default() };
    for set in &sets {
        if found.keys.iter().any(|key| within(&key.columns, set)) {
            continue;
        }
        let cells = |set: &[usize]| {
            let covered = (0..rows).filter(|&row| is_covered(table, set, row, options));
            counts(covered.map(|row| Vec::from_iter(set.iter().map(|&c| table[c][row]))))
        };
        let covered = |set: &[usize]| cells(set).iter().sum::<f64>();
        let own_repeats = covered(set) as usize - cells(set).len();
        if own_repeats * 20 <= covered(set) as usize {
            let pairs = |set: &[usize]| cells(set).iter().map(|&n| choose(n, 2.0)).sum::<f64>();
            let chance = |&c: &usize| pairs(&[c]) / choose(covered(&[c]), 2.0).max(1.0);
            let expected = choose(covered(set), 2.0) * set.iter().map(chance).product::<f64>();
            let by_chance = set.len() > 1 && expected < 2.0 * pairs(set) + 5.0;
            found.keys.push(Key { columns: set.clone(), repeats: own_repeats, by_chance });
            continue;
        }
        let least_breaks = |set: &[usize]| {
            let no_larger = sets.iter().filter(|other| other.len() <= set.len());
            (no_larger.map(|other| varying.len() - other.len()).sum::<usize>() as f64).ln()
        };
        for &target in varying.iter().filter(|&&c| !set.contains(&c) && repeats(&[c]) * 20 > rows) {
            let crosstab = |set: &[usize]| Crosstab::new(table, set, target, options);
            let own = crosstab(set);
            if own.classes.len() < 2 || own.breaks() < least_breaks(set) {
                continue;
            }
            let score = own.score(options.measure);
            let empty = (options.measure == Measure::G3).then_some(&[][..]);
            let mut subsets =
                sets.iter().map(Vec::as_slice).filter(|s| s != set && within(s, set)).chain(empty);
            if score >= options.min_score - 1e-11
                && subsets.all(|s| {
                    // A subset that could not have failed on its own rows sets no bar.
                    let could_fail = s.is_empty() || crosstab(s).breaks() >= least_breaks(s);
                    let theirs = if could_fail { crosstab(s).score(options.measure) } else { 0.0 };
                    1.0 - score <= (1.0 - theirs) / 2.0 + 1e-11
                })
                && !found.rules.iter().any(|r| r.target == target && within(&r.columns, set))
            {
                let violations = own.violations() as usize;
                found.rules.push(Rule {
                    columns: set.clone(),
                    target,
                    score,
                    violations,
                    rows: own.rows as usize,
                    repeats: own_repeats,
                });
            }
        }
    }
    found
}

/// Columns that are noise, or noisy functions of up to three earlier ones.
fn tables(rows: Range<usize>, columns: Range<usize>) -> impl Strategy<Value = Table> {
    rows.prop_flat_map(move |rows| {
        let levels = prop_oneof![8 => 2..5_u32, 1 => Just(1), 2 => 5..3 * rows.max(70) as u32];
        let draws = prop::collection::vec((0..1000_u32, 0..100_u32), rows);
        let noise = prop::sample::select(&[0, 0, 3, 10, 100, 100][..]);
        let column = (levels, noise, prop::collection::vec(0..6_usize, 1..4), draws);
        prop::collection::vec(column, columns.clone()).prop_map(|recipes| {
            let mut table = Table::new();
            for (levels, noise, parents, draws) in recipes {
                let mut dense = BTreeMap::new();
                let column = draws.iter().enumerate().map(|(row, &(random, percent))| {
                    let inherited = || parents.iter().map(|p| table[p % table.len()][row]).sum();
                    let value =
                        if table.is_empty() || percent < noise { random } else { inherited() };
                    let next = dense.len() as u32;
                    *dense.entry(value % levels).or_insert(next)
                });
                table.push(column.collect());
            }
            table
        })
    })
}

fn cases() -> impl Strategy<Value = (Table, Options)> {
    cases_of(1..70, 1..7, 1..8)
}

fn cases_of(
    rows: Range<usize>,
    columns: Range<usize>,
    max_size: Range<usize>,
) -> impl Strategy<Value = (Table, Options)> {
    let has_gaps = prop::collection::vec(prop::bool::weighted(0.3), columns.end);
    let measure = prop::sample::select(&[Measure::Rfi, Measure::Mu, Measure::G3][..]);
    let min_score = prop::sample::select(&[0.0, 0.3, 0.5, 0.6, 0.75, 0.9, 1.0][..]);
    (tables(rows, columns), measure, max_size, min_score, has_gaps).prop_map(
        |(table, measure, max_size, min_score, has_gaps)| {
            let missing = has_gaps[..table.len()].iter().map(|gaps| gaps.then_some(0)).collect();
            let skip_missing = has_gaps[has_gaps.len() - 1];
            (
                table,
                Options {
                    measure,
                    max_size,
                    min_score,
                    missing,
                    skip_missing,
                    ..Options::default()
                },
            )
        },
    )
}

fn run(table: &Table, options: &Options) -> Result<Profile, Error> {
    let columns: Vec<_> = table.iter().map(|codes| Column::new(codes).unwrap()).collect();
    profile(&columns, options, &Control::default())
}

fn by_position(mut found: Profile) -> Profile {
    found.rules.sort_by_key(|rule| (rule.columns.clone(), rule.target));
    found.keys.sort_by_key(|key| key.columns.clone());
    found
}

fn assert_equals_the_definition(table: &Table, options: &Options) {
    let found = run(table, options).unwrap();
    assert!(found.rules.is_sorted_by(|a, b| a.score >= b.score));
    let (found, mut expected) = (by_position(found), by_position(by_definition(table, options)));
    for (rule, expected) in found.rules.iter().zip(&mut expected.rules) {
        if (rule.score - expected.score).abs() < 1e-10 {
            expected.score = rule.score;
        }
    }
    assert_eq!(found, expected);
}

proptest! {
    #![proptest_config(crate::base::seeded::config(24))]

    #[test]
    fn equals_the_definition_through_the_sieve((table, options) in cases_of(100..160, 12..14, 1..3)) {
        let targets = targets(&table, &options);
        prop_assume!(Sieve::new(&targets, options.measure).is_some());
        assert_equals_the_definition(&table, &options);
    }

    /// The definition of RFI′⁺ takes too long on so many rows.
    #[test]
    fn equals_the_definition_through_tiles((table, options) in cases_of(300..400, 10..12, 1..3)) {
        let measure = if options.measure == Measure::G3 { Measure::G3 } else { Measure::Mu };
        assert_equals_the_definition(&table, &Options { measure, ..options });
    }

    /// With several blocks and rounds, and classes that share a byte.
    #[test]
    fn the_sieve_rejects_no_loss_within_its_budget((table, options) in cases_of(1200..1500, 40..45, 1..2)) {
        let options = Options { skip_missing: false, ..options };
        let sieve = Sieve::new(&targets(&table, &options), options.measure).unwrap();
        let split = |cells: StrippedPartition, &c: &usize| {
            cells.split(&table[c], None, &mut Counters::new(table[c].len()))
        };
        for set in [&[0][..], &[1, 2], &[3, 4, 5, 6]] {
            let cells = set.iter().fold(StrippedPartition::whole(table[0].len()), split);
            let losses = Vec::from_iter((0..table.len()).map(|target| {
                let loss = |cell: &Vec<f64>| options.measure.loss(cell.iter().map(|&k| k as u32));
                Crosstab::new(&table, set, target, &options).cells.iter().map(loss).sum::<f64>()
            }));
            let rejected = |share: f64| {
                let mut budgets = Vec::from_iter(losses.iter().map(|loss| Some(loss * share)));
                sieve.reject(&cells, &mut budgets);
                budgets.iter().filter(|budget| budget.is_none()).count()
            };
            prop_assert_eq!(rejected(1.0 + 1e-9), 0);
            prop_assert!(2 * rejected(0.25) >= losses.iter().filter(|&&loss| loss > 0.0).count());
        }
    }
}

#[test]
fn tiles_dismiss_noise_and_no_rule() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut noise = || Vec::from_iter((0..2000).map(|_| rng.random_range(0..3_u32)));
    let mut table = Table::from_iter((0..9).map(|_| noise()));
    table.push(table[0].iter().zip(&table[1]).map(|(a, b)| (a + b) % 3).collect());
    // The first rows break the rule.
    table[9][..50].copy_from_slice(&noise()[..50]);
    for measure in [Measure::Rfi, Measure::Mu, Measure::G3] {
        let options = Options { measure, missing: vec![None; 10], ..Options::default() };
        let (targets, control) = (targets(&table, &options), Control::default());
        let sieve = Sieve::new(&targets, measure).unwrap();
        let column = |c: usize| targets[c].as_ref().unwrap().column;
        let shared = StrippedPartition::whole(2000).split(&table[0], None, &mut Counters::new(3));
        let sets = (1..10).map(|added| {
            let others = targets.iter().flatten().enumerate();
            let budgets = others.map(|(c, t)| (c != 0 && c != added).then(|| t.loose_budget(0.9)));
            let (column, budgets) = (column(added), sieve.budgets(&Vec::from_iter(budgets)));
            (added, tiles::Extension { column, skipped_code: None, budgets })
        });
        let mut found = tiles::dismissed(&sieve, &shared, sets.collect(), Run::new(&control, None));
        found.sort_unstable();
        assert_eq!(found, [2, 3, 4, 5, 6, 7, 8]);
    }
}

fn targets<'a>(table: &'a Table, options: &Options) -> Vec<Option<Target<'a>>> {
    let target = |(at, codes): (usize, &'a Vec<u32>)| {
        Target::new(Column::new(codes).unwrap(), options.missing_code(at), options.measure, None)
    };
    table.iter().enumerate().map(target).collect()
}

proptest! {
    #![proptest_config(crate::base::seeded::config(600))]

    #[test]
    fn equals_the_definition((table, options) in cases()) {
        assert_equals_the_definition(&table, &options);
    }

    #[test]
    fn every_rule_follows_from_the_cover_and_none_of_it_from_the_rest((table, options) in cases()) {
        let rules = run(&table, &Options { min_score: 0.9, ..options }).unwrap().rules;
        let cover = minimal_cover(&rules);
        let follows = |rule: &Rule, left_out: Option<usize>| {
            let mut known = rule.columns.clone();
            for _ in 0..table.len() {
                for entity in &cover.entities {
                    if entity.iter().any(|column| known.contains(column)) {
                        known.extend(entity);
                    }
                }
                for other in cover.rules.iter().filter(|&&i| Some(i) != left_out).map(|&i| &rules[i]) {
                    if other.columns.iter().all(|column| known.contains(column)) {
                        known.push(other.target);
                    }
                }
            }
            known.contains(&rule.target)
        };
        prop_assert!(rules.iter().all(|rule| follows(rule, None)));
        prop_assert!(cover.rules.iter().all(|&index| !follows(&rules[index], Some(index))));
    }

    #[test]
    fn shares_add_up_to_the_whole((table, options) in cases(), shares in 1..5_usize) {
        let mut joined = Profile::default();
        for index in 0..shares {
            let share = run(&table, &Options { share: (index, shares), ..options.clone() }).unwrap();
            joined.rules.extend(share.rules);
            joined.keys.extend(share.keys);
            joined.constants = share.constants;
        }
        prop_assert_eq!(by_position(joined), by_position(run(&table, &options).unwrap()));
    }
}

#[test]
fn loose_rules_hide_no_tight_one() {
    let chain = |score| {
        let rules = [(0, 2, 1.0), (0, 1, score), (1, 2, score)];
        let rule = |(from, target, score)| Rule {
            columns: vec![from],
            target,
            score,
            violations: 0,
            rows: 0,
            repeats: 0,
        };
        minimal_cover(&rules.map(rule)).rules
    };
    assert_eq!(chain(0.95), [1, 2]);
    assert_eq!(chain(0.8), [0, 1, 2]);
}

#[test]
fn refuses_what_it_cannot_use() {
    let table = vec![vec![0, 1, 1]; 2];
    let default = Options::default;
    for (table, options, cause) in [
        (&Vec::new(), default(), "no columns"),
        (&vec![vec![0], vec![0, 1]], default(), "equally long"),
        (&vec![vec![0, 1]; 3000], default(), "rules to try"),
        (&table, Options { max_size: 0, ..default() }, "max_size"),
        (&table, Options { min_score: f64::NAN, ..default() }, "min_score"),
        (&table, Options { share: (0, 0), ..default() }, "no share"),
        (&table, Options { missing: vec![None], ..default() }, "1 entries for 2"),
        (&table, Options { missing: vec![None, Some(2)], ..default() }, "never occurs"),
    ] {
        let message = run(table, &options).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn stops_when_cancelled() {
    let control = Control::default();
    control.cancel();
    let columns = [Column::new(&[0, 1, 1]).unwrap(); 2];
    assert_eq!(profile(&columns, &Options::default(), &control), Err(Error::Cancelled));
}
