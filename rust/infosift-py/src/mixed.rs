//! Bindings of the estimates, the independence test and the Markov blanket.

use infosift::Control;
use infosift::mixed::{
    self, Blanket, BlanketOptions, EntropyOptions, Estimate, EstimateOptions, Interval,
    IntervalOptions, TestOptions, TestResult, named,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arrays::Slice;
use crate::by_name::{Answer, ByName, borrowed};
use crate::coding::RawTable;
use crate::errors::to_python;
use crate::runner::Runner;

/// The names of x, y and z.
type Sets = [Vec<String>; 3];

fn with_names<const N: usize, T>(
    sets: &[Vec<String>; N],
    call: impl FnOnce([&[&str]; N]) -> T,
) -> T {
    call(sets.each_ref().map(|set| borrowed(set)).each_ref().map(Vec::as_slice))
}

/// By name, with the null distribution as an array.
fn answer(py: Python<'_>, mut result: TestResult) -> PyResult<Bound<'_, PyAny>> {
    let null = std::mem::take(&mut result.null_distribution).into_pyarray(py);
    let fields = ByName(result).into_pyobject(py)?;
    fields.set_item("null_distribution", null)?;
    Ok(fields)
}

#[pyfunction]
pub(crate) fn entropy(
    runner: &Runner,
    table: RawTable<'_>,
    sets: [Vec<String>; 2],
    options: ByName<EntropyOptions>,
) -> Answer<Estimate> {
    runner.answer(&table, |t, c| with_names(&sets, |sets| named::entropy(t, sets, &options.0, c)))
}

#[pyfunction]
pub(crate) fn cmi(
    runner: &Runner,
    table: RawTable<'_>,
    sets: Sets,
    options: ByName<EstimateOptions>,
) -> Answer<Estimate> {
    runner.answer(&table, |t, c| with_names(&sets, |sets| named::cmi(t, sets, &options.0, c)))
}

#[pyfunction]
pub(crate) fn cmi_interval(
    runner: &Runner,
    table: RawTable<'_>,
    sets: Sets,
    options: ByName<IntervalOptions>,
) -> Answer<Interval> {
    runner.answer(&table, |t, c| with_names(&sets, |s| named::cmi_interval(t, s, &options.0, c)))
}

#[pyfunction]
pub(crate) fn ci_test<'py>(
    py: Python<'py>,
    runner: &Runner,
    table: RawTable<'_>,
    sets: Sets,
    options: ByName<TestOptions>,
) -> PyResult<Bound<'py, PyAny>> {
    let found =
        runner.answer(&table, |t, c| with_names(&sets, |s| named::ci_test(t, s, &options.0, c)));
    answer(py, found?.0)
}

#[pyfunction]
pub(crate) fn markov_blanket(
    runner: &Runner,
    table: RawTable<'_>,
    target: Vec<String>,
    options: ByName<BlanketOptions>,
) -> Answer<Blanket> {
    runner.answer(&table, |t, c| mixed::markov_blanket(t, &borrowed(&target), &options.0, c))
}

#[pyfunction]
pub(crate) fn require_reachable(
    options: ByName<TestOptions>,
    option: &str,
    level: f64,
) -> PyResult<()> {
    options.0.require_reachable(option, level).map_err(to_python)
}

#[pyclass(frozen, module = "infosift._native")]
pub(crate) struct PreparedTest(mixed::PreparedTest);

#[pymethods]
impl PreparedTest {
    #[new]
    fn new(
        runner: &Runner,
        table: RawTable<'_>,
        sets: Sets,
        options: ByName<TestOptions>,
    ) -> PyResult<Self> {
        let test = runner.answer(&table, |table, control| {
            with_names(&sets, |sets| named::prepare_test(table, sets, &options.0, control))
        });
        Ok(Self(test?.0))
    }

    fn surrogates<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        start: usize,
        stop: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(runner.run(py, |control| self.0.surrogates(start..stop, control))?.into_pyarray(py))
    }

    fn conclude<'py>(&self, py: Python<'py>, null: Slice<'_, f64>) -> PyResult<Bound<'py, PyAny>> {
        answer(py, self.0.conclude(null.as_slice()?.to_vec()))
    }
}

#[pyclass(frozen, module = "infosift._native")]
pub(crate) struct Tester {
    tester: mixed::Tester<'static>,
    options: TestOptions,
}

#[pymethods]
impl Tester {
    #[new]
    fn new(runner: &Runner, table: RawTable<'_>, options: ByName<TestOptions>) -> PyResult<Self> {
        let nulls = options.0.estimate.nulls;
        let tester = runner.answer(&table, |table, c| mixed::Tester::of(table, nulls, c))?.0;
        Ok(Self { tester, options: options.0 })
    }

    /// Without a runner the test runs on the calling thread, and Ctrl-C waits for its end.
    fn test<'py>(
        &self,
        py: Python<'py>,
        runner: Option<&Runner>,
        sets: Sets,
    ) -> PyResult<Bound<'py, PyAny>> {
        let work = |c: &Control| with_names(&sets, |sets| self.tester.test(sets, &self.options, c));
        let result = match runner {
            Some(runner) => runner.run(py, work)?,
            None => py.detach(|| work(&Control::default())).map_err(to_python)?,
        };
        answer(py, result)
    }

    fn cmi(&self, py: Python<'_>, runner: &Runner, sets: Sets) -> Answer<Estimate> {
        let options = &self.options.estimate;
        runner.run(py, |c| with_names(&sets, |sets| self.tester.cmi(sets, options, c))).map(ByName)
    }
}
