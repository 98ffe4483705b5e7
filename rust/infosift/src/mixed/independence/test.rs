//! One test of conditional independence, by either method.

use super::permutation_test::PreparedTest;
use super::result::TestResult;
use crate::base::{Control, Error, Run};
use crate::mixed::analytic::two_sided_tail;
use crate::mixed::constants::LEAST_ANALYTIC_ROWS;
use crate::mixed::options::{Method, TestOptions};
use crate::mixed::question::Question;
use crate::mixed::variate::{Variable, scales};

/// Tests whether X and Y are independent given Z, which may be empty.
///
/// The result is the same on any number of threads. With permutations, the level is exact if Z has
/// no numeric column. Otherwise it is approximate.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{Method, TestOptions, Variable, ci_test};
///
/// let x: Vec<f64> = (0..200).map(|i| f64::from(i).sin()).collect();
/// let far_from_zero: Vec<u32> = x.iter().map(|x| u32::from(x.abs() > 0.7)).collect();
/// let (x, y) = ([Variable::Numeric(&x)], [Variable::Categorical(&far_from_zero)]);
///
/// let mut options = TestOptions::default();
/// options.permutations = 99;
/// assert_eq!(ci_test(&x, &y, &[], &options, &Control::default())?.pvalue, 0.01);
/// options.method = Method::Analytic;
/// assert!(ci_test(&x, &y, &[], &options, &Control::default())?.pvalue < 1e-15);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// As for [`cmi`](crate::mixed::cmi).
pub fn ci_test(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    options: &TestOptions,
    control: &Control,
) -> Result<TestResult, Error> {
    test(Question::of([x, y, z])?, options, Run::new(control, options.time_limit))
}

pub(in crate::mixed) fn test(
    mut question: Question,
    options: &TestOptions,
    run: Run<'_>,
) -> Result<TestResult, Error> {
    if options.method() != Method::Permutation {
        let residuals = question.take_residuals(run.control)?;
        let mut found =
            TestResult::begun(&question, Method::Analytic, residuals.score(run.control)?);
        found.pvalue = two_sided_tail(found.statistic);
        found.least_pvalue = f64::from(residuals.is_empty());
        found.doubts.extend(found.doubt_of_power(question.tested()));
        let is_exact = question.dependence.is_none() && scales(&question.sets[2]).is_empty();
        // A p-value that permutations could not reach stands, so that any level can be used.
        let is_reachable = found.pvalue * (options.permutations + 1) as f64 > 1.0;
        let permutes = question.rows < LEAST_ANALYTIC_ROWS && is_exact && is_reachable;
        if options.method == Method::Analytic || !permutes {
            return Ok(found);
        }
    }
    PreparedTest::of(question, options, run.control)?.run(run)
}
