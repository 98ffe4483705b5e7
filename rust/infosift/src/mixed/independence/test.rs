//! One test of conditional independence, by either method.

use super::permutation_test::PreparedTest;
use super::result::TestResult;
use crate::base::{Control, Error};
use crate::mixed::analytic::AnalyticTester;
use crate::mixed::options::{Method, TestOptions};
use crate::mixed::rows::Rows;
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
    ci_test_with_rows(x, y, z, Rows::Independent, options, control)
}

/// [`ci_test`] for repeated measures or a series.
///
/// The analytic test sums its products by unit, or takes their long-run covariance. The permutation
/// test takes the analytic statistic, and permutes whole units or blocks of rows.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{Rows, TestOptions, Variable::Categorical, ci_test, ci_test_with_rows};
///
/// // Eight patients, each written down 30 times.
/// let repeated = |values: [u32; 8]| values.map(|value| [value; 30]).concat();
/// let patient = repeated([0, 1, 2, 3, 4, 5, 6, 7]);
/// let (x, y) = (repeated([0, 0, 0, 0, 1, 1, 1, 1]), repeated([0, 0, 0, 1, 0, 1, 1, 1]));
/// let (x, y) = ([Categorical(&x)], [Categorical(&y)]);
/// let (options, control) = (TestOptions::default(), Control::default());
/// assert!(ci_test(&x, &y, &[], &options, &control)?.pvalue < 0.01);
/// assert!(ci_test_with_rows(&x, &y, &[], Rows::Groups(&patient), &options, &control)?.pvalue > 0.1);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// As for [`ci_test`]; also if the groups do not fit the columns, or if `refine` is off.
pub fn ci_test_with_rows(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    rows: Rows<'_>,
    options: &TestOptions,
    control: &Control,
) -> Result<TestResult, Error> {
    ci_test_typed(x, y, z, rows, options, control).map_err(Error::untyped)
}

/// The same, with faults of the data as [`Error::Data`].
#[doc(hidden)]
pub fn ci_test_typed(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    rows: Rows<'_>,
    options: &TestOptions,
    control: &Control,
) -> Result<TestResult, Error> {
    match options.method {
        Method::Permutation => {
            PreparedTest::new_typed(x, y, z, rows, options, control)?.run(control)
        }
        Method::Analytic => {
            let (tester, [x, y, z]) = AnalyticTester::of_sets([x, y, z], rows)?;
            Ok(tester.test(&x, &y, &z, control)?.into())
        }
    }
}
