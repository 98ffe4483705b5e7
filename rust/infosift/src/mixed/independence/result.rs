//! What a test of either method answers.

use crate::base::{Doubt, Error, Fault};
use crate::coding::Kind;
use crate::mixed::analytic::{NormalScore, two_sided_tail};
use crate::mixed::constants::USUAL_LEVEL;
use crate::mixed::options::Method;
use crate::mixed::question::Question;
use crate::mixed::variate::joint_categories;

/// The outcome of a test.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct TestResult {
    /// The observed statistic: nats in the paper's test, and otherwise the analytic p-value as a
    /// two-sided normal score.
    pub statistic: f64,
    /// With permutations, (1 + b)/(1 + B) if b of the B surrogates reach the statistic, or b/B
    /// after an early stop.
    pub pvalue: f64,
    /// Where the p-value came from. It is never [`Method::Auto`].
    pub method: Method,
    /// The statistic of each surrogate, in order. An analytic test has none.
    pub null_distribution: Vec<f64>,
    /// Whether the early stop came, so that further surrogates would change nothing.
    pub stopped_early: bool,
    /// The p-value that the highest statistic seen would have had. If this is above the level,
    /// the test could not have rejected: permutations are too few, or there is little to permute.
    pub least_pvalue: f64,
    /// The rows that the test used.
    pub rows: usize,
    /// Those that share their categories of Z with no other row, and so carry no evidence.
    pub lone_rows: usize,
    /// The name and kind of each column.
    pub kinds: Vec<(String, Kind)>,
    /// The reasons to doubt it.
    pub doubts: Vec<Doubt>,
}

impl TestResult {
    /// All that is known before the p-value.
    pub(super) fn begun(question: &Question, method: Method, score: NormalScore) -> Self {
        let NormalScore { statistic, with_misfit } = score;
        let lone_rows = joint_categories(&question.sets[2], question.rows).lone_rows();
        let kinds = question.columns().map(|column| (column.name.clone(), column.kind)).collect();
        let (rows, mut doubts) = (question.rows, question.doubts.clone());
        if with_misfit.is_some_and(|statistic| two_sided_tail(statistic) <= USUAL_LEVEL) {
            doubts.push(Doubt::Misfit { columns: question.tested() });
        }
        Self { statistic, method, rows, lone_rows, kinds, doubts, ..Self::default() }
    }

    /// Among many tests, one whose columns seldom meet finds nothing, and stops no search.
    pub(in crate::mixed) fn for_lack_of_rows(error: Error) -> Result<Self, Error> {
        let Error::Data(Fault::TooManyGaps { column, rows }) = error else { return Err(error) };
        let (method, doubts) = (Method::Analytic, vec![Doubt::ManyGaps { column }]);
        Ok(Self { pvalue: 1.0, least_pvalue: 1.0, method, rows, doubts, ..Self::default() })
    }

    /// Why the test of these columns had little chance to reject, if so.
    pub(super) fn doubt_of_power(&self, columns: Vec<String>) -> Option<Doubt> {
        let Self { least_pvalue, lone_rows, rows, .. } = *self;
        if least_pvalue == 1.0 {
            Some(Doubt::NothingToTest { columns })
        } else if least_pvalue > USUAL_LEVEL && !self.stopped_early {
            Some(Doubt::FewArrangements { columns, least_pvalue })
        } else {
            (2 * lone_rows > rows).then_some(Doubt::LoneRows { lone_rows, rows })
        }
    }
}
