//! Many tests on one table, each on the rows that have its columns.

use super::analytic::{AnalyticOptions, AnalyticTester};
use super::options::Nulls;
use super::rows::Rows;
use super::sample::Variable;
use crate::base::{Control, Doubt, Error, Fault};
use crate::coding::{Kind, Screen, gather};

/// What an analytic test says.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Outcome {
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

/// Several threads may share it. A column is prepared when it is first asked for.
pub(crate) struct Tester<'a> {
    pub(crate) screen: Screen<'a>,
    nulls: Nulls,
}

impl<'a> Tester<'a> {
    pub(crate) fn new(screen: Screen<'a>, nulls: Nulls) -> Self {
        Self { screen, nulls }
    }

    /// The analytic test of the columns at `x` and `y` given those at `z`, on this thread.
    pub(crate) fn analytic(
        &self,
        [x, y, z]: [&[usize]; 3],
        control: &Control,
    ) -> Result<Outcome, Error> {
        let (screen, all) = (&self.screen, [x, y, z].concat());
        let columns = &screen.table.columns;
        let gaps = all.iter().filter(|_| self.nulls == Nulls::Drop);
        let gaps = Vec::from_iter(gaps.filter_map(|&at| columns[at].missing()));
        let is_complete = |&row: &u32| gaps.iter().all(|missing| !missing[row as usize]);
        let rows = Vec::from_iter((0..screen.table.rows() as u32).filter(is_complete));
        let taken = Vec::from_iter(all.iter().map(|&at| match screen.features[at].kind {
            Kind::Categorical => Err(gather(&screen.features[at].finest().indices(), &rows)),
            _ => Ok(gather(&columns[at].relative_floats(), &rows)),
        }));
        let variables = Vec::from_iter(taken.iter().map(|column| match column {
            Ok(values) => Variable::Numeric(values),
            Err(codes) => Variable::Categorical(codes),
        }));
        let is_serial = |set: &[usize]| set.iter().any(|&at| screen.series(at).is_some());
        let units = screen.units.as_ref().map(|units| gather(&units.indices(), &rows));
        let dependence = match &units {
            Some(units) => Rows::Groups(units),
            None if is_serial(x) && is_serial(y) => Rows::Series,
            None => Rows::Independent,
        };
        let (rows, doubts) = (rows.len(), Vec::new());
        let tester = match AnalyticTester::new(&variables, &AnalyticOptions { rows: dependence }) {
            Err(Error::Data(Fault::TooFewRows { .. })) => {
                let is_informative = false;
                return Ok(Outcome { pvalue: 1.0, statistic: 0.0, rows, is_informative, doubts });
            }
            tester => tester?,
        };
        let mut positions = 0..;
        let [x, y, z] = [x, y, z].map(|set| Vec::from_iter(positions.by_ref().take(set.len())));
        let found = tester.test(&x, &y, &z, control)?;
        let is_informative = !found.untestable && 2 * found.lone_rows < rows;
        Ok(Outcome {
            pvalue: found.pvalue,
            statistic: found.statistic,
            rows,
            is_informative,
            doubts,
        })
    }
}
