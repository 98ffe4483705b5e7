//! One test of conditional independence, by either method.

use super::permutation_test::PreparedTest;
use super::result::TestResult;
use crate::base::{Control, Doubt, Error, Run};
use crate::mixed::analytic::normal_score;
use crate::mixed::column::scales;
use crate::mixed::constants::USUAL_LEVEL;
use crate::mixed::options::{Method, TestOptions};
use crate::mixed::question::Question;
use crate::mixed::sample::Variable;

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
    question: Question,
    options: &TestOptions,
    run: Run<'_>,
) -> Result<TestResult, Error> {
    match options.method {
        Method::Permutation => PreparedTest::of(question, options, run)?.run(run),
        Method::Analytic => analytic(question, run.control),
    }
}

pub(in crate::mixed) fn analytic(
    mut question: Question,
    control: &Control,
) -> Result<TestResult, Error> {
    let residuals = question.take_residuals(control)?;
    let ln_pvalue = residuals.ln_pvalue(control)?;
    let (statistic, lone_rows) = (normal_score(ln_pvalue), residuals.lone_rows());
    let mut result = TestResult::begun(&question, Method::Analytic, statistic, lone_rows);
    (result.pvalue, result.least_pvalue) = (ln_pvalue.exp(), f64::from(residuals.is_empty()));
    result.doubts.extend(result.doubt_of_power(question.tested()));
    if result.pvalue <= USUAL_LEVEL && residuals.is_misfit(scales(&question.sets[2])) {
        result.doubts.push(Doubt::Misfit { columns: question.tested() });
    }
    Ok(result)
}
