//! What a test of either method answers.

use crate::mixed::analytic::AnalyticResult;

/// The outcome of a test.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TestResult {
    /// The observed statistic: nats in the paper's test, and in a refined test the number of
    /// standard deviations by which its most striking part lies above that of surrogates, less a
    /// handicap of at most 1. In an analytic test, and where whole units or blocks are permuted,
    /// it is the analytic p-value as a two-sided normal score.
    pub statistic: f64,
    /// With permutations, (1 + b)/(1 + B) if b of the B surrogates reach the statistic, or b/B
    /// after an early stop.
    pub pvalue: f64,
    /// The statistic of each surrogate, in order. An analytic test has none.
    pub null_distribution: Vec<f64>,
    /// Whether the early stop came, so that further surrogates would change nothing.
    pub stopped_early: bool,
    /// The p-value that the highest statistic seen would have had. If this is above the level,
    /// the test could not have rejected: permutations are too few, or there is little to permute.
    pub least_pvalue: f64,
    /// Rows that share their categories of Z with no other row, and so carry no evidence.
    pub lone_rows: usize,
    /// The rows were taken as independent, but in both X and Y they follow the row before.
    pub looks_serial: bool,
    /// Z still predicts the residuals of both X and Y, so a small p-value may be a false alarm.
    pub misfit: bool,
}

impl From<AnalyticResult> for TestResult {
    fn from(result: AnalyticResult) -> Self {
        Self {
            statistic: result.statistic,
            pvalue: result.pvalue,
            null_distribution: Vec::new(),
            stopped_early: false,
            least_pvalue: f64::from(result.untestable),
            lone_rows: result.lone_rows,
            looks_serial: result.looks_serial,
            misfit: result.misfit,
        }
    }
}
