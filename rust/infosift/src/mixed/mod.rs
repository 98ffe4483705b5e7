//! Entropy, conditional mutual information and independence tests for mixed columns.
//!
//! The estimator CMIh and the test LocAT are from Zan, Meynaoui, Assaad, Devijver and Gaussier,
//! *Entropy* 24(9):1234, 2022. X, Y and Z are each any mix of numeric and categorical
//! [`Variable`]s, and information is in nats.
//!
//! ```
//! use infosift::Control;
//! use infosift::mixed::{TestOptions, Variable::Numeric, ci_test};
//!
//! // Heat drives both sales and sunburn, which have nothing else in common.
//! let wobble = |step: f64| (0..300).map(move |day| (step * f64::from(day * day)).sin());
//! let heat: Vec<f64> = wobble(1.0).map(|w| 20.0 + 5.0 * w).collect();
//! let sales: Vec<f64> = wobble(2_f64.sqrt()).zip(&heat).map(|(w, h)| h + w).collect();
//! let sunburn: Vec<f64> = wobble(3_f64.sqrt()).zip(&heat).map(|(w, h)| h + w).collect();
//!
//! let (x, y, z) = ([Numeric(&sales)], [Numeric(&sunburn)], [Numeric(&heat)]);
//! let (options, control) = (TestOptions::default(), Control::default());
//! assert!(ci_test(&x, &y, &[], &options, &control)?.pvalue < 0.01);
//! assert!(ci_test(&x, &y, &z, &options, &control)?.pvalue > 0.01);
//! # Ok::<(), infosift::Error>(())
//! ```

mod analytic;
mod estimate;
mod independence;
mod neighbors;
mod options;
mod regression;
mod rows;
mod sample;
mod tester;
#[cfg(test)]
mod tests;

pub use analytic::{AnalyticOptions, AnalyticResult, AnalyticTester};
pub use estimate::{EntropyOptions, Estimate, cmi, cmi_typed, entropy, entropy_typed};
pub use independence::{PreparedTest, TestResult, ci_test, ci_test_typed, ci_test_with_rows};
pub use options::{
    EstimateOptions, Estimator, Method, Neighbors, Nulls, Scheme, TestOptions, Transform,
};
pub(crate) use regression::{cosines, normal_scores};
pub use rows::Rows;
pub(crate) use rows::autocorrelation;
pub use sample::{Variable, row_order};
pub(crate) use tester::{Outcome, Tester};
