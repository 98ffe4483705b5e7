//! Many analytic tests on one table.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::parts::Residuals;
use super::side::Side;
use super::tails::normal_score;
use crate::base::{Control, Error, require};
use crate::mixed::options::USUAL_LEVEL;
use crate::mixed::regression::{Predictor, Scales, Selection};
use crate::mixed::rows::{Dependence, Rows};
use crate::mixed::sample::{
    Categories, Variable, VariableSet, check, check_table, check_width, varies,
};

/// The fits that are kept take at most this much memory.
const MOST_KEPT_BYTES: usize = 128 << 20;

/// The options of an [`AnalyticTester`].
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct AnalyticOptions<'a> {
    /// How the rows depend on one another.
    pub rows: Rows<'a>,
}

/// The outcome of an analytic test.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AnalyticResult {
    /// The p-value. That of a very strong link underflows to 0.
    pub pvalue: f64,
    /// The p-value as a two-sided normal score: 1.96 for 0.05. It is always finite.
    pub statistic: f64,
    /// X or Y is constant or determined by Z, so the p-value is 1.
    pub untestable: bool,
    /// Rows that share their categories of Z with no other row, and so carry no evidence.
    pub lone_rows: usize,
    /// The rows were taken as independent, but in both X and Y they follow the row before.
    pub looks_serial: bool,
    /// Z still predicts the residuals of both X and Y, so a small p-value may be a false alarm.
    pub misfit: bool,
}

/// Tests of conditional independence among the columns of one table, with no permutations.
///
/// Each column is ranked once, and its fit on a conditioning set is kept for later tests. A test
/// runs on the calling thread, and several threads may share the tester.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{AnalyticOptions, AnalyticTester, Variable::Numeric};
///
/// let wobble = |step: f64| (0..300).map(move |day| (step * f64::from(day * day)).sin());
/// let heat: Vec<f64> = wobble(1.0).map(|w| 20.0 + 5.0 * w).collect();
/// let sales: Vec<f64> = wobble(2_f64.sqrt()).zip(&heat).map(|(w, h)| h + w).collect();
/// let sunburn: Vec<f64> = wobble(3_f64.sqrt()).zip(&heat).map(|(w, h)| h + w).collect();
///
/// let columns = [Numeric(&sales), Numeric(&sunburn), Numeric(&heat)];
/// let tester = AnalyticTester::new(&columns, &AnalyticOptions::default())?;
/// assert!(tester.test(&[0], &[1], &[], &Control::default())?.pvalue < 1e-20);
/// assert!(tester.test(&[0], &[1], &[2], &Control::default())?.pvalue > 0.01);
/// # Ok::<(), infosift::Error>(())
/// ```
#[derive(Debug)]
pub struct AnalyticTester {
    columns: Vec<Column>,
    rows: usize,
    dependence: Dependence,
    kept: Mutex<Kept>,
}

#[derive(Debug)]
struct Column {
    /// For a numeric column, whether the value is missing.
    categories: Categories,
    scales: Option<Scales>,
    /// Made when the column is first conditioned on.
    predictor: OnceLock<Predictor>,
    fingerprint: u64,
}

/// Sides by their columns and conditioning set.
#[derive(Debug, Default)]
struct Kept {
    sides: HashMap<[Vec<usize>; 2], Arc<Side>>,
    bytes: usize,
}

impl AnalyticTester {
    /// Ranks the columns, and keeps what it needs of them.
    ///
    /// # Errors
    /// If the columns or groups differ in length, hold an infinity or have too few rows.
    pub fn new(columns: &[Variable<'_>], options: &AnalyticOptions<'_>) -> Result<Self, Error> {
        let rows = check_table(&[("the table", columns)])?;
        let prepare = |column: &Variable<'_>| {
            let VariableSet { categories, axes } = VariableSet::new(&[*column], rows);
            let scales = axes.into_iter().find(|values| varies(values)).map(Scales::new);
            let fingerprint =
                scales.as_ref().map_or_else(|| categories.fingerprint(), |s| s.fingerprint);
            Column { categories, scales, predictor: OnceLock::new(), fingerprint }
        };
        let dependence = Dependence::new(options.rows, rows)?;
        Ok(Self {
            columns: columns.iter().map(prepare).collect(),
            rows,
            dependence,
            kept: Mutex::default(),
        })
    }

    /// Tests whether the columns at positions `x` and `y` are independent given those at `z`.
    ///
    /// Neither the order within a set nor a swap of `x` and `y` changes the result.
    ///
    /// # Errors
    /// If `x` or `y` is empty, if a position is out of range, or if cancelled.
    pub fn test(
        &self,
        x: &[usize],
        y: &[usize],
        z: &[usize],
        control: &Control,
    ) -> Result<AnalyticResult, Error> {
        let (residuals, strata) = self.residuals([x, y, z], control)?;
        let ln_pvalue = residuals.ln_pvalue(control)?;
        let numeric_z = self.scales(&self.sorted(z));
        Ok(AnalyticResult {
            pvalue: ln_pvalue.exp(),
            statistic: normal_score(ln_pvalue),
            untestable: residuals.is_empty(),
            lone_rows: strata.lone_rows(),
            misfit: ln_pvalue <= USUAL_LEVEL.ln() && residuals.is_misfit(&strata, &numeric_z),
            looks_serial: residuals.looks_serial(),
        })
    }

    /// A tester for one question, and the positions of its sets.
    pub(crate) fn of_sets(
        sets: [&[Variable<'_>]; 3],
        rows: Rows<'_>,
    ) -> Result<(Self, [Vec<usize>; 3]), Error> {
        let [x, y, z] = sets;
        check(&[("x", x), ("y", y), ("z", z)])?;
        let mut positions = 0..;
        let positions = sets.map(|set| positions.by_ref().take(set.len()).collect());
        Ok((Self::new(&sets.concat(), &AnalyticOptions { rows })?, positions))
    }

    /// X and Y freed of Z, and the strata of Z.
    pub(crate) fn residuals(
        &self,
        sets: [&[usize]; 3],
        control: &Control,
    ) -> Result<(Residuals, Categories), Error> {
        let count = self.columns.len();
        require!(
            !sets[0].is_empty() && !sets[1].is_empty(),
            "x and y each need at least one column"
        );
        require!(sets.concat().iter().all(|&at| at < count), "the table has only {count} columns");
        check_width(self.scales(&sets.concat()).len())?;
        let fingerprint = |&at: &usize| self.columns[at].fingerprint;
        let [mut x, mut y, z] = sets.map(|set| self.sorted(set));
        if y.iter().map(fingerprint).lt(x.iter().map(fingerprint)) {
            (x, y) = (y, x);
        }
        let strata = self.categories(&z);
        let (x, y) = (self.side(x, &z, &strata, control)?, self.side(y, &z, &strata, control)?);
        let residuals = Residuals::new([&x, &y], &strata, &self.scales(&z), &self.dependence);
        Ok((residuals, strata))
    }

    fn side(
        &self,
        set: Vec<usize>,
        z: &[usize],
        strata: &Categories,
        control: &Control,
    ) -> Result<Arc<Side>, Error> {
        let lock = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let key = [set, z.to_vec()];
        if let Some(side) = lock().sides.get(&key) {
            return Ok(Arc::clone(side));
        }
        let mut predictors = Vec::new();
        for Column { scales, predictor, .. } in z.iter().map(|&at| &self.columns[at]) {
            control.check()?;
            predictors
                .extend(scales.as_ref().map(|s| predictor.get_or_init(|| Predictor::on_values(s))));
        }
        let selection = Selection::new(strata, predictors, &self.dependence, control);
        let side = Arc::new(Side::new(&self.scales(&key[0]), self.categories(&key[0]), selection)?);
        // A fit that was cut short must not be kept.
        control.check()?;
        let mut kept = lock();
        if kept.bytes + side.bytes() > MOST_KEPT_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += side.bytes();
        kept.sides.insert(key, Arc::clone(&side));
        Ok(side)
    }

    /// An order that depends on the contents alone makes even the rounding the same.
    fn sorted(&self, set: &[usize]) -> Vec<usize> {
        let mut set = set.to_vec();
        set.sort_by_key(|&at| self.columns[at].fingerprint);
        set
    }

    fn scales(&self, set: &[usize]) -> Vec<&Scales> {
        set.iter().filter_map(|&at| self.columns[at].scales.as_ref()).collect()
    }

    fn categories(&self, set: &[usize]) -> Categories {
        let each = set.iter().map(|&at| &self.columns[at].categories).filter(|c| c.count > 1);
        each.fold(Categories::single(self.rows), |joint, column| joint.split(&column.codes))
    }
}
