//! Entropy, conditional mutual information and independence tests for mixed columns.
//!
//! The estimator CMIh and the test LocAT are from Zan, Meynaoui, Assaad, Devijver and Gaussier,
//! *Entropy* 24(9):1234, 2022. X, Y and Z are each any mix of numeric and categorical
//! [`Variable`]s, and information is in nats. Their rows are taken as independent. [`named`],
//! [`Tester`] and [`markov_blanket`] take a [`NamedTable`](crate::NamedTable), and judge its rows.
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
mod blanket;
mod categories;
mod constants;
mod estimate;
mod independence;
pub mod named;
mod neighbors;
mod options;
mod ordinal;
mod question;
mod regression;
mod row_order;
mod rows;
mod sample;
mod tester;
#[cfg(test)]
mod tests;
mod variate;

pub use blanket::{Blanket, BlanketOptions, markov_blanket};
pub use estimate::{
    EntropyOptions, Estimate, Interval, IntervalOptions, cmi, cmi_interval, entropy,
};
pub use independence::{PreparedTest, TestResult, ci_test};
pub use options::{
    EstimateOptions, Estimator, Method, Neighbors, Nulls, Scheme, TestOptions, Transform,
};
pub(crate) use regression::{cosines, normal_scores};
pub(crate) use tester::Significance;
pub use tester::Tester;
pub use variate::Variable;
