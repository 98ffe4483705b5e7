//! Keeps a function of Z that both regressions missed from being read as a link.
//!
//! A link joins the values of one row, but such a function also joins those of rows that are alike
//! in Z. So the statistic is lowered by as much as the misfit could have added, though not below
//! that of the same test on the differences between [matched](Matching) rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::matching::Matching;
use super::parts::{Partialled, changes};
use super::quadratic::{Design, Residual};
use super::side::{Decomposition, Features};
use crate::base::{Control, Error};
use crate::math::linalg::{dot, subtract};
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    BIAS_OF_TERMS, CHANCE_AGREEMENT, CHANCE_TERMS, CLEAR_TERM, EDGE_WIDTH, HARMLESS_STATISTIC,
    LEAST_TIED_SHARE, LEFT_IN_PAIRS, MISFIT_EVIDENCE, MOST_LEFT_BY_TERMS, MOST_TWINS,
    SERIAL_AGREEMENT, SHARE_PER_AGREEMENT, TERMS_LEFT_IN_PAIRS, TIE_ADVANTAGE, TIE_EVIDENCE,
};
use crate::mixed::regression::{Regression, Scales};
use crate::mixed::rows::{Blocks, Dependence};
use crate::mixed::variate::scales;

/// The median of the absolute value of a standard normal variable.
const NORMAL_MEDIAN: f64 = 0.6745;

/// What the analytic test finds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NormalScore {
    /// The p-value as a two-sided normal score.
    pub(crate) statistic: f64,
    /// The same before any allowance, if Z plainly still predicts both sides.
    pub(crate) with_misfit: Option<f64>,
}

/// How one row's residual of X follows another's of Y, in the direction of the apparent link.
#[derive(Debug, Clone, Copy, Default)]
struct Agreement {
    /// The mean of their products.
    mean: f64,
    /// Its normal score.
    evidence: f64,
}

impl Agreement {
    /// Among the rows of each cell. Rows of one unit agree anyway, so they are not compared.
    fn within(cells: &Categories, [x, y]: [&[f64]; 2], dependence: &Dependence) -> Self {
        let of_row = |row: usize| [x[row], y[row], 1.0];
        let terms = |[x, y, size]: [f64; 3]| {
            [x, y, x * x, y * y, x * y, (x * y).powi(2), size, size * size]
        };
        let by_cell = if let Dependence::Groups(units) = dependence {
            let parts = cells.split(&units.codes);
            let firsts = Vec::from_iter(parts.first_rows().map(|row| row as u32));
            let totals = parts.sums(of_row);
            cells.take(&firsts).sums(|part| terms(totals[part]))
        } else {
            cells.sums(|row| terms(of_row(row)))
        };
        let [mut sum, mut variance, mut products] = [0.0; 3];
        for [x, y, xx, yy, xy, xxyy, size, squared_sizes] in by_cell {
            if size * size > squared_sizes {
                sum += x * y - xy;
                variance += xx * yy + xy * xy - 2.0 * xxyy;
                products += size * size - squared_sizes;
            }
        }
        Self::new(sum * dot(x, y).signum(), variance, products)
    }

    /// By how much the link between the means of cells exceeds that within them.
    ///
    /// Each cell counts about alike, so a few small ones can show it beside one that has most rows.
    fn of_means(cells: &Categories, [x, y]: [&[f64]; 2]) -> Self {
        let terms = |x: f64, y: f64| [1.0, x, y, x * x, y * y, x * y];
        let [mut between, mut squares, mut weights, mut noise] = [0.0; 4];
        let mut within = [0.0; 3];
        for [size, x, y, xx, yy, xy] in cells.sums(|row| terms(x[row], y[row])) {
            between += x * y / size;
            squares += (x * y / size).powi(2);
            let weight = (size - 1.0).min(MOST_TWINS);
            let share = weight / (size - 1.0).max(1.0);
            let centred = [xx - x * x / size, yy - y * y / size, xy - x * y / size];
            within.iter_mut().zip(centred).for_each(|(sum, own)| *sum += share * own);
            (weights, noise) = (weights + weight, noise + weight * share);
        }
        let (count, [xx, yy, xy]) = (cells.count as f64, within.map(|sum| sum / weights));
        let (mean, least) = (between / count, xx * yy + xy * xy);
        let variance =
            (squares / count - mean * mean).max(least) / count + least * noise / weights.powi(2);
        Self::new((mean - xy) * dot(x, y).signum(), variance, x.len() as f64 / count)
    }

    /// Between the two sets of rows of each pair. Of units, only pairs that join just two count,
    /// and those that join the same two count as one.
    fn between<'a>(
        pairs: impl Iterator<Item = [&'a [u32]; 2]>,
        [x, y]: [&[f64]; 2],
        dependence: &Dependence,
    ) -> Self {
        let ([mut sum, mut variance, mut products], mut by_units) = ([0.0; 3], BTreeMap::new());
        let total = |v: &[f64], rows: &[u32]| rows.iter().map(|&row| v[row as usize]).sum::<f64>();
        for [a, b] in pairs {
            let product = total(x, a) * total(y, b) + total(x, b) * total(y, a);
            if let Dependence::Groups(units) = dependence {
                let unit = |row: &u32| units.codes[*row as usize];
                let (u, v) = (unit(&a[0]), unit(&b[0]));
                if u == v
                    || a.iter().any(|row| unit(row) != u)
                    || b.iter().any(|row| unit(row) != v)
                {
                    continue;
                }
                *by_units.entry((u.min(v), u.max(v))).or_insert(0.0) += product;
            } else {
                variance += product * product;
            }
            sum += product;
            products += 2.0 * a.len() as f64 * b.len() as f64;
        }
        variance += by_units.values().map(|sum: &f64| sum * sum).sum::<f64>();
        Self::new(sum * dot(x, y).signum(), variance, products)
    }

    fn new(sum: f64, variance: f64, products: f64) -> Self {
        match variance > 0.0 {
            true => Self { mean: sum / products, evidence: sum / variance.sqrt() },
            false => Self::default(),
        }
    }

    fn or_clearer(self, other: Self) -> Self {
        if other.evidence > self.evidence { other } else { self }
    }

    fn excess(self) -> f64 {
        (self.evidence - CHANCE_AGREEMENT).max(0.0)
    }
}

impl Partialled {
    pub(crate) fn score(&self, control: &Control) -> Result<NormalScore, Error> {
        // A row's product is shrunk by both fits, but the sum's variance only by the terms in common.
        let complements =
            self.sides[0].leverage_complements.iter().zip(&self.sides[1].leverage_complements);
        let design = self.design(&Vec::from_iter(complements.map(|(a, b)| a.max(*b))));
        let [x, y] = &self.features;
        let plain = self.test([x, y], self.ln_counts, &design, control)?;
        let numeric_z = scales(&self.z);
        if numeric_z.is_empty() || plain <= HARMLESS_STATISTIC {
            return Ok(NormalScore { statistic: plain, with_misfit: None });
        }
        let leading = [x, y].map(|side| &side.in_order()[0].values[..]);
        let (matching, [mut all, mut near]) = self.matching(&numeric_z, leading);
        if self.is_merely_serial(all, leading) {
            [all, near] = Default::default();
        }
        let rough = self.roughness(&numeric_z, leading);
        let [all, near] = [all, near].map(|agreement| agreement.or_clearer(rough));
        let faint = (self.shared_terms() - CHANCE_TERMS).max(0.0).sqrt();
        let cells = Regression::new(&matching.cells);
        // Of a function that does not cancel at all, the differences keep this share.
        let share = 1.0 - matching.cells.count as f64 / leading[0].len() as f64;
        let kept = self.sides.iter().map(|side| kept_in_cells(side, &cells)).sum::<f64>() / 2.0;
        let kept = (kept / share).min(1.0);
        let bias =
            BIAS_OF_TERMS * faint * (1.0 + kept) + SHARE_PER_AGREEMENT * all.excess() * plain;
        let by_terms = TERMS_LEFT_IN_PAIRS * faint * kept * kept * (2.0 * share).sqrt();
        let left = by_terms.min(MOST_LEFT_BY_TERMS) + LEFT_IN_PAIRS * near.excess();
        let mut statistic = (plain - bias).max(HARMLESS_STATISTIC);
        if plain - left > statistic {
            let [x, y] = [0, 1].map(|side| self.differences(side, &cells, &matching.pairs));
            let design = self.design(&cells.leverage_complements());
            let matched = self.test([&x, &y], None, &design, control)?;
            statistic = statistic.max(matched.min(plain) - left);
        }
        Ok(NormalScore {
            statistic,
            with_misfit: (all.evidence > MISFIT_EVIDENCE).then_some(plain),
        })
    }

    /// About how many terms beyond the slopes explain both sides.
    fn shared_terms(&self) -> f64 {
        let clear = CLEAR_TERM * Regression::new(&self.strata).least_evidence();
        let count = |side: &Arc<Decomposition>| {
            let [x, y] =
                self.sides.each_ref().map(|own| own.evidence(&side.terms[side.curved.clone()]));
            x.zip(y).map(|(x, y)| (x.min(y) / clear).min(1.0)).sum::<f64>()
        };
        self.sides.iter().map(count).sum::<f64>() / 2.0
    }

    /// The matched rows, with the agreement in all cells and in the pairs alone.
    ///
    /// If rows that tie in one column agree far better than near rows do, as with a store's number
    /// or a date, then only rows that tie in it are matched.
    fn matching(&self, z: &[&Scales], leading: [&[f64]; 2]) -> (Matching, [Agreement; 2]) {
        let (rows, axes) = (leading[0].len(), Vec::from_iter(z.iter().map(|z| z.working())));
        let within = |cells: &Categories| Agreement::within(cells, leading, &self.dependence);
        let matched = |strata: &Categories| {
            let matching = Matching::new(strata, &axes, &z[0].ascending);
            let pairs = matching.pairs.iter().map(|pair| [&pair[..1], &pair[1..]]);
            let near = Agreement::between(pairs, leading, &self.dependence);
            let all = within(&matching.cells);
            (matching, [all.or_clearer(near), near])
        };
        let (matching, [all, near]) = matched(&self.strata);
        let ties =
            z.iter().filter_map(|z| z.repeated_values()).map(|codes| self.strata.split(&codes));
        let ties = ties
            .filter(|cells| (rows - cells.lone_rows()) as f64 >= LEAST_TIED_SHARE * rows as f64);
        let agreement = |cells: &Categories| match self.dependence {
            Dependence::Groups(_) => within(cells),
            _ => within(cells).or_clearer(Agreement::of_means(cells, leading)),
        };
        let best = (ties.map(|cells| (agreement(&cells), cells)))
            .filter(|(tied, _)| {
                tied.evidence > TIE_EVIDENCE && tied.mean > TIE_ADVANTAGE * near.mean
            })
            .max_by(|a, b| a.0.evidence.total_cmp(&b.0.evidence));
        let Some((tied, cells)) = best else { return (matching, [all, near]) };
        let (matching, [_, near]) = matched(&cells);
        (matching, [all.or_clearer(tied), near])
    }

    /// The clearest agreement, of either sign, between the successive values of one column, less
    /// what the best of so many has by chance.
    ///
    /// Pairs are near in all of Z, and so too far apart in each column to show a fast function of it.
    fn roughness(&self, z: &[&Scales], leading: [&[f64]; 2]) -> Agreement {
        let each = z.iter().map(|column| {
            let ties = Vec::from_iter(column.ties());
            let successive = ties.windows(2).map(|pair| [pair[0], pair[1]]);
            let along = Agreement::between(successive, leading, &self.dependence);
            Agreement { mean: along.mean.abs(), evidence: along.evidence.abs() }
        });
        let clearest = (each.filter(|&along| !self.is_merely_serial(along, leading)))
            .fold(Agreement::default(), Agreement::or_clearer);
        let square = clearest.evidence.powi(2) - 2.0 * (2.0 * z.len() as f64).ln();
        Agreement { evidence: square.max(0.0).sqrt(), ..clearest }
    }

    /// In a series, rows that are alike in Z may agree only because they are near in time.
    fn is_merely_serial(&self, matched: Agreement, [x, y]: [&[f64]; 2]) -> bool {
        let last = x.len() - 1;
        let lagged = (dot(&x[1..], &y[..last]) + dot(&x[..last], &y[1..])) / (2 * last) as f64;
        matches!(self.blocks(), Some(Blocks::Lags(_)))
            && matched.mean < SERIAL_AGREEMENT * lagged * dot(x, y).signum()
    }

    /// Each feature less its mean in the row's cell. A pair that lies across an edge of the missed
    /// function differs by far more than others do, and is given little weight.
    fn differences(&self, side: usize, cells: &Regression<'_>, pairs: &[[u32; 2]]) -> Features {
        let (mut found, side) = (Features::clone(&self.features[side]), &self.sides[side]);
        let pairs = pairs.iter().map(|&[a, b]| [a as usize, b as usize]);
        let spread = |values: &[f64]| {
            let mut gaps =
                Vec::from_iter(pairs.clone().map(|[a, b]| (values[a] - values[b]).abs()));
            let middle = gaps.len() / 2;
            let median =
                (middle > 0).then(|| *gaps.select_nth_unstable_by(middle, f64::total_cmp).1);
            median.unwrap_or(0.0) / NORMAL_MEDIAN
        };
        let mut weights = vec![1.0; self.strata.codes.len()];
        let numeric = side.targets.first().filter(|_| side.has_numbers);
        if let Some((values, first)) = numeric.zip(found.linear.first_mut()) {
            // Smooth terms ripple beside an edge, so the values may be more alike than the residuals.
            let scale = first.square.sqrt();
            if scale * spread(values) < spread(&first.values) {
                first.values = values.iter().map(|value| scale * value).collect();
            }
            let width = EDGE_WIDTH * spread(&first.values);
            for [a, b] in pairs.filter(|_| width > 0.0) {
                let gap = (first.values[a] - first.values[b]) / width;
                [weights[a], weights[b]] = [(-gap * gap).exp(); 2];
            }
        }
        for feature in found.lists().flatten() {
            feature.values = cells.left_of(std::mem::take(&mut feature.values));
            feature.values.iter_mut().zip(&weights).for_each(|(value, weight)| *value *= weight);
            feature.square = dot(&feature.values, &feature.values);
        }
        if !found.changes.is_empty() {
            found.changes = vec![Residual::new(changes(&found.in_order()[0].values))];
        }
        found.lists().for_each(|list| list.retain(|feature| feature.square > 0.0));
        if let Some(blocks) = self.blocks() {
            found.note_autocorrelations(blocks);
        }
        found
    }

    pub(super) fn design(&self, leverage_complements: &[f64]) -> Design<'_> {
        Design::new(leverage_complements, self.blocks(), self.slow_coefficients)
    }
}

/// The share of the later half of a side's terms that is left in the differences within cells.
fn kept_in_cells(side: &Decomposition, cells: &Regression<'_>) -> f64 {
    let terms = &side.terms[side.curved.start.midpoint(side.curved.end)..side.curved.end];
    let mut sum = vec![0.0; side.categories.codes.len()];
    subtract(&mut sum, terms, &vec![1.0; terms.len()], 0);
    let left = cells.left_of(sum);
    dot(&left, &left) / terms.len().max(1) as f64
}
