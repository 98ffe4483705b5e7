//! Many tests on one table. It settles the rows of each, and how its columns are read.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::analytic::Fits;
use super::constants::{FEW_ROWS, LEAST_INFLATION};
use super::estimate::{self, Estimate};
use super::independence::{self, TestResult};
use super::options::{EstimateOptions, Method, Nulls, TestOptions};
use super::ordinal::{read_condition, read_for_estimate};
use super::question::Question;
use super::rows::Dependence;
use super::variate::Variate;
use crate::base::{Control, Doubt, Error, Fault, Run, require};
use crate::coding::{NOTABLE_INFLATION, NamedTable, OnCopies, Screen, gather};
use crate::math::Series;

/// A larger table is prepared anew for each test, a few columns at a time, to spare memory.
const MOST_VALUES_KEPT: usize = 4_000_000;

/// What an analytic test says.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Significance {
    pub(crate) pvalue: f64,
    /// The p-value as a two-sided normal score, which orders the p-values that round to 0.
    pub(crate) statistic: f64,
    /// Those that the test used.
    pub(crate) rows: usize,
    /// False if Z determines X or Y or leaves most rows with no like, or if too few rows are left.
    pub(crate) is_informative: bool,
    /// Of this test alone. The screen has those of the table.
    pub(crate) doubts: Vec<Doubt>,
}

/// Many tests among the columns of one table, as a causal search needs them.
///
/// Each column is ranked once, and its fit on a conditioning set is kept for later tests. Several
/// threads may share the tester.
///
/// ```
/// use infosift::mixed::{TestOptions, Tester};
/// use infosift::{Control, NamedColumn, NamedTable};
///
/// let wobble = |step: f64| (0..300).map(move |day| (step * f64::from(day * day)).sin());
/// let heat: Vec<f64> = wobble(1.0).map(|w| 20.0 + 5.0 * w).collect();
/// let sales: Vec<f64> = wobble(2_f64.sqrt()).zip(&heat).map(|(w, h)| h + w).collect();
/// let sunburn: Vec<f64> = wobble(3_f64.sqrt()).zip(&heat).map(|(w, h)| h + w).collect();
/// let columns = [("heat", &heat), ("sales", &sales), ("sunburn", &sunburn)];
/// let table = NamedTable::new(columns.map(|(name, v)| NamedColumn::numbers(name, v)).into())?;
///
/// let (options, control) = (TestOptions::default(), Control::default());
/// let tester = Tester::of(&table, options.estimate.nulls, &control)?;
/// assert!(tester.test([&["sales"], &["sunburn"], &[]], &options, &control)?.pvalue < 1e-20);
/// assert!(tester.test([&["sales"], &["sunburn"], &["heat"]], &options, &control)?.pvalue > 0.01);
/// # Ok::<(), infosift::Error>(())
/// ```
pub struct Tester<'a> {
    pub(crate) screen: Screen<'a>,
    pub(crate) nulls: Nulls,
    /// Empty if the table is too large to keep.
    columns: Vec<OnceLock<Arc<Variate>>>,
    fits: Arc<Fits>,
}

impl std::fmt::Debug for Tester<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tester").field("nulls", &self.nulls).finish_non_exhaustive()
    }
}

impl Tester<'static> {
    /// Copies and screens the table. Rows that are copies of others count once.
    ///
    /// # Errors
    /// If the table has weights or counts, if its groups name one unit, or if cancelled.
    pub fn of(table: &NamedTable<'_>, nulls: Nulls, control: &Control) -> Result<Self, Error> {
        let copy = Cow::Owned(table.take(&Vec::from_iter(0..table.rows() as u32)));
        Self::screening(copy, &[], OnCopies::Drop, nulls, control)
    }
}

impl<'a> Tester<'a> {
    pub(crate) fn new(screen: Screen<'a>, nulls: Nulls) -> Self {
        let count = screen.features.len();
        let kept = if count * screen.table.rows() <= MOST_VALUES_KEPT { count } else { 0 };
        Self { screen, nulls, columns: vec![OnceLock::new(); kept], fits: Arc::default() }
    }

    /// Rows that lack one of `targets` are left out.
    pub(super) fn screening(
        table: Cow<'a, NamedTable<'a>>,
        targets: &[&str],
        on_copies: OnCopies,
        nulls: Nulls,
        control: &Control,
    ) -> Result<Self, Error> {
        require!(
            table.weights.is_none() && table.counts.is_none(),
            "estimates and tests take no weights or counts; repeat each counted row instead"
        );
        let is_target = table.marks(targets, "target")?;
        Ok(Self::new(Screen::new(table, &is_target, on_copies, control)?, nulls))
    }

    /// Tests whether the first set of columns is independent of the second, given the third.
    ///
    /// If gaps leave too few rows, the p-value is 1 and a doubt says why.
    ///
    /// # Errors
    /// As for [`named::ci_test`](super::named::ci_test), but for the gaps.
    pub fn test(
        &self,
        sets: [&[&str]; 3],
        options: &TestOptions,
        control: &Control,
    ) -> Result<TestResult, Error> {
        let ([x, y, z], run) = (self.positions(sets)?, Run::new(control, options.time_limit));
        let test = || independence::test(self.posed([&x, &y, &z], options, control)?, options, run);
        test().or_else(TestResult::for_lack_of_rows)
    }

    /// Estimates what the first set of columns tells of the second, given the third.
    ///
    /// # Errors
    /// As for [`named::cmi`](super::named::cmi).
    pub fn cmi(
        &self,
        sets: [&[&str]; 3],
        options: &EstimateOptions,
        control: &Control,
    ) -> Result<Estimate, Error> {
        let run = Run::new(control, options.time_limit);
        estimate::information(self.to_estimate(sets, options)?, options, run)
    }

    pub(super) fn to_estimate(
        &self,
        sets: [&[&str]; 3],
        options: &EstimateOptions,
    ) -> Result<Question, Error> {
        let [x, y, z] = self.positions(sets)?;
        let mut question = self.question([&x, &y, &z])?;
        question.doubts.extend(self.doubts(&question.sets.concat()));
        if options.is_default() {
            read_for_estimate(&mut question);
        }
        Ok(question)
    }

    /// The analytic test of the columns at `x` and `y` given those at `z`.
    pub(crate) fn analytic(
        &self,
        sets: [&[usize]; 3],
        control: &Control,
    ) -> Result<Significance, Error> {
        let options = TestOptions { method: Method::Analytic, ..TestOptions::default() };
        let TestResult { pvalue, statistic, rows, least_pvalue, lone_rows, doubts, .. } =
            self.step(sets, &options, Run::new(control, None))?;
        let is_informative = least_pvalue < 1.0 && 2 * lone_rows < rows;
        Ok(Significance { pvalue, statistic, rows, is_informative, doubts })
    }

    /// One test of a search, with none of the doubts of the table.
    pub(super) fn step(
        &self,
        sets: [&[usize]; 3],
        options: &TestOptions,
        run: Run<'_>,
    ) -> Result<TestResult, Error> {
        let test =
            || independence::test(self.settled(sets, options.method, run.control)?, options, run);
        test().or_else(TestResult::for_lack_of_rows)
    }

    /// Only the last set may be empty.
    pub(super) fn positions<const N: usize>(
        &self,
        sets: [&[&str]; N],
    ) -> Result<[Vec<usize>; N], Error> {
        let (mut positions, mut seen) = ([const { Vec::new() }; N], Vec::new());
        for (number, (set, positions)) in sets.iter().zip(&mut positions).enumerate() {
            require!(number + 1 == N || !set.is_empty(), "only the given columns may be none");
            for name in *set {
                let at = self.screen.table.columns.iter().position(|column| column.name == *name);
                let at = at.ok_or_else(|| Error::Input(format!("there is no column '{name}'")))?;
                require!(!seen.contains(&at), "column '{name}' is named twice; keep it in one set");
                seen.push(at);
                positions.push(at);
            }
        }
        Ok(positions)
    }

    /// The doubts of the table, and of these of its columns. Each question counts its own rows.
    pub(super) fn doubts(&self, columns: &[Arc<Variate>]) -> Vec<Doubt> {
        let all = self.screen.doubts.iter().filter(|d| !matches!(d, Doubt::FewRows { .. }));
        let mut pairs = (0..columns.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let in_step = pairs.find(|&[a, b]| columns[a].is_in_step_with(&columns[b]));
        let names = in_step.map(|pair| pair.map(|at| columns[at].name.clone()));
        all.cloned().chain(names.map(|columns| Doubt::Duplicates { columns })).collect()
    }

    pub(super) fn column(&self, at: usize) -> Result<Arc<Variate>, Error> {
        if let Some(column) = self.columns.get(at).and_then(OnceLock::get) {
            return Ok(Arc::clone(column));
        }
        let column = Variate::of_screened(&self.screen, at)?;
        Ok(self.columns.get(at).map_or(&column, |kept| kept.get_or_init(|| column.clone())).clone())
    }

    /// The question as these options ask it, with all its doubts so far.
    pub(super) fn posed(
        &self,
        sets: [&[usize]; 3],
        options: &TestOptions,
        control: &Control,
    ) -> Result<Question, Error> {
        let mut question = self.settled(sets, options.method(), control)?;
        if options.is_the_papers() {
            let table = &self.screen.table;
            require!(
                table.groups.is_none() && table.series != Some(true),
                "refine=False is the paper's test, which needs independent rows; \
                 leave refine on to use groups or series"
            );
            let is_serial = matches!(question.dependence, Dependence::Series);
            question = self.question(sets)?;
            let doubt = is_serial.then(|| Doubt::OrderIgnored { columns: question.tested() });
            question.doubts.extend(doubt);
        }
        question.doubts.extend(self.doubts(&question.sets.concat()));
        Ok(question)
    }

    /// The columns over the rows that have them all, with ordinal ones as labels.
    pub(super) fn question(&self, sets: [&[usize]; 3]) -> Result<Question, Error> {
        let (table, all) = (&self.screen.table, sets.concat());
        let set = |at: usize| sets[at].iter().map(|&at| self.column(at)).collect::<Result<_, _>>();
        let (sets, fits) = ([set(0)?, set(1)?, set(2)?], Arc::clone(&self.fits));
        let mut question = Question { sets, rows: table.rows(), fits, ..Question::default() };
        question.check_size(question.rows)?;
        let mut units = self.screen.units.as_ref().map(|units| units.indices());

        let columns =
            all.iter().filter(|_| self.nulls == Nulls::Drop).map(|&at| &table.columns[at]);
        let gaps = Vec::from_iter(columns.filter_map(|c| Some((&c.name, c.missing()?))));
        let worst = gaps.iter().max_by_key(|(_, gaps)| gaps.iter().filter(|&&gap| gap).count());
        if let Some(&(column, _)) = worst {
            let is_complete = |&row: &u32| gaps.iter().all(|(_, gaps)| !gaps[row as usize]);
            let rows = Vec::from_iter((0..table.rows() as u32).filter(is_complete));
            units = units.map(|units| gather(&units, &rows));
            let is_one_unit = units.as_ref().is_some_and(|u| u.iter().all(|&unit| unit == u[0]));
            if question.check_size(rows.len()).is_err() || is_one_unit {
                return Err(Fault::TooManyGaps { column: column.clone(), rows: rows.len() }.into());
            }
            let are_many = 2 * rows.len() < table.rows();
            question.doubts.extend(are_many.then(|| Doubt::ManyGaps { column: column.clone() }));
            question.keep_rows(&rows);
        }
        if question.numeric().count() > 0 && question.rows < FEW_ROWS {
            question.doubts.push(Doubt::FewRows { rows: question.rows as u64 });
        }
        question.dependence = match units {
            Some(units) => Dependence::of_units(&units),
            None if table.series == Some(true) => Dependence::Series,
            None => Dependence::None,
        };
        Ok(question)
    }

    /// The question once it is known how to read Z, and whether the rows are copies or serial.
    fn settled(
        &self,
        sets: [&[usize]; 3],
        method: Method,
        control: &Control,
    ) -> Result<Question, Error> {
        let (screen, mut question) = (&self.screen, self.question(sets)?);
        let is_judged = screen.table.series.is_none() && screen.units.is_none();
        if let Some(rows) = is_judged.then(|| question.originals()).flatten() {
            let share = 1.0 - rows.len() as f64 / question.rows as f64;
            question.doubts.push(Doubt::CopiedRows { share });
            question.keep_rows(&rows);
        }
        read_condition(&mut question);
        let is_serial = |&x: &usize| sets[1].iter().any(|&y| screen.series_pair(x, y).is_some());
        // A plain link needs no allowance, unless Z may be what makes it.
        let is_linked = |&x: &usize| sets[1].iter().any(|&y| screen.is_linked(x, y));
        if is_judged
            && sets[0].iter().any(is_serial)
            && !(sets[2].is_empty() && sets[0].iter().any(is_linked))
        {
            question.dependence = Dependence::Series;
        }

        // A noisy Z can hide that what it leaves is slow.
        let is_hidden = is_judged && !sets[2].is_empty() && question.dependence.is_none();
        if method == Method::Permutation && question.dependence.is_none() && !is_hidden {
            return Ok(question);
        }
        let mut residuals = question.fit(control)?;
        let is_arranged = |side: usize| sets[side].iter().all(|&at| screen.is_arranged(at));
        if is_hidden && residuals.is_serial(&[]) && !is_arranged(0) && !is_arranged(1) {
            question.dependence = Dependence::Series;
            residuals = question.fit(control)?;
        }
        if is_judged && !question.dependence.is_none() {
            let is_within_runs = |starts: Vec<usize>| residuals.is_serial(&starts);
            // The changes of residuals would agree through Z, so only cells can show a plain link.
            let explains = |side: usize| {
                let left =
                    residuals.first(1 - side).filter(|_| question.rows == screen.table.rows());
                left.is_some_and(|left| sets[side].iter().any(|&at| screen.explains(at, left)))
            };
            // A cycle's autocorrelations cancel in Bartlett's sum, though its product is slow.
            let has_slow_product = || {
                let [x, y] = [0, 1].map(|side| Some(Series::new(residuals.first(side)?.clone())));
                x.zip(y).is_some_and(|(x, y)| x.inflation(&y) >= NOTABLE_INFLATION)
            };
            if (residuals.inflation() >= LEAST_INFLATION || has_slow_product())
                && !(explains(0) || explains(1))
                && question.run_starts().is_none_or(is_within_runs)
            {
                question.doubts.push(Doubt::SerialRows { columns: question.tested() });
            } else {
                question.dependence = Dependence::None;
                residuals = question.fit(control)?;
            }
        }
        question.residuals = Some(residuals);
        Ok(question)
    }
}
