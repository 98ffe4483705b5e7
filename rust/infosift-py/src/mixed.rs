//! Bindings of the estimates, the independence test and the Markov blanket.

use infosift::Control;
use infosift::mixed::{
    self, Blanket, BlanketOptions, EntropyOptions, Estimate, EstimateOptions, TestOptions,
    TestResult, named,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arrays::Slice;
use crate::by_name::{ByName, add_defaults};
use crate::coding::RawTable;
use crate::errors::to_python;
use crate::runner::Runner;

/// The names of x, y and z.
type Sets = [Vec<String>; 3];

fn borrowed<const N: usize, T>(sets: &[Vec<String>; N], call: impl FnOnce([&[&str]; N]) -> T) -> T {
    let sets = sets.each_ref().map(|set| Vec::from_iter(set.iter().map(String::as_str)));
    call(sets.each_ref().map(Vec::as_slice))
}

/// By name, with the null distribution as an array.
fn answer(py: Python<'_>, mut result: TestResult) -> PyResult<Bound<'_, PyAny>> {
    let null = std::mem::take(&mut result.null_distribution).into_pyarray(py);
    let fields = ByName(result).into_pyobject(py)?;
    fields.set_item("null_distribution", null)?;
    Ok(fields)
}

#[pyfunction]
fn entropy(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    sets: [Vec<String>; 2],
    options: ByName<EntropyOptions>,
) -> PyResult<ByName<Estimate>> {
    let table = table.named()?;
    runner
        .run(py, |c| borrowed(&sets, |sets| named::entropy(&table, sets, &options.0, c)))
        .map(ByName)
}

#[pyfunction]
fn cmi(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    sets: Sets,
    options: ByName<EstimateOptions>,
) -> PyResult<ByName<Estimate>> {
    let table = table.named()?;
    runner.run(py, |c| borrowed(&sets, |sets| named::cmi(&table, sets, &options.0, c))).map(ByName)
}

#[pyfunction]
fn ci_test<'py>(
    py: Python<'py>,
    runner: &Runner,
    table: RawTable<'_>,
    sets: Sets,
    options: ByName<TestOptions>,
) -> PyResult<Bound<'py, PyAny>> {
    let table = table.named()?;
    answer(
        py,
        runner.run(py, |c| borrowed(&sets, |sets| named::ci_test(&table, sets, &options.0, c)))?,
    )
}

#[pyfunction]
fn markov_blanket(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    target: Vec<String>,
    options: ByName<BlanketOptions>,
) -> PyResult<ByName<Blanket>> {
    let (table, target) = (table.named()?, Vec::from_iter(target.iter().map(String::as_str)));
    runner.run(py, |c| mixed::markov_blanket(&table, &target, &options.0, c)).map(ByName)
}

#[pyfunction]
fn require_reachable(options: ByName<TestOptions>, option: &str, level: f64) -> PyResult<()> {
    options.0.require_reachable(option, level).map_err(to_python)
}

#[pyclass(frozen, module = "infosift._native")]
struct PreparedTest(mixed::PreparedTest);

#[pymethods]
impl PreparedTest {
    #[new]
    fn new(
        py: Python<'_>,
        runner: &Runner,
        table: RawTable<'_>,
        sets: Sets,
        options: ByName<TestOptions>,
    ) -> PyResult<Self> {
        let table = table.named()?;
        runner
            .run(py, |c| borrowed(&sets, |sets| named::prepare_test(&table, sets, &options.0, c)))
            .map(Self)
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
struct Tester {
    tester: mixed::Tester<'static>,
    options: TestOptions,
}

#[pymethods]
impl Tester {
    #[new]
    fn new(
        py: Python<'_>,
        runner: &Runner,
        table: RawTable<'_>,
        options: ByName<TestOptions>,
    ) -> PyResult<Self> {
        let (table, options) = (table.named()?, options.0);
        let tester = runner.run(py, |c| mixed::Tester::of(&table, options.estimate.nulls, c))?;
        Ok(Self { tester, options })
    }

    /// Without a runner the test runs on the calling thread, and Ctrl-C waits for its end.
    fn test<'py>(
        &self,
        py: Python<'py>,
        runner: Option<&Runner>,
        sets: Sets,
    ) -> PyResult<Bound<'py, PyAny>> {
        let work = |c: &Control| borrowed(&sets, |sets| self.tester.test(sets, &self.options, c));
        let result = match runner {
            Some(runner) => runner.run(py, work)?,
            None => py.detach(|| work(&Control::default())).map_err(to_python)?,
        };
        answer(py, result)
    }

    fn cmi(&self, py: Python<'_>, runner: &Runner, sets: Sets) -> PyResult<ByName<Estimate>> {
        let options = &self.options.estimate;
        runner.run(py, |c| borrowed(&sets, |sets| self.tester.cmi(sets, options, c))).map(ByName)
    }
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_defaults::<EntropyOptions>(module, "entropy")?;
    add_defaults::<TestOptions>(module, "ci_test")?;
    add_defaults::<BlanketOptions>(module, "markov_blanket")?;
    module.add_function(wrap_pyfunction!(entropy, module)?)?;
    module.add_function(wrap_pyfunction!(cmi, module)?)?;
    module.add_function(wrap_pyfunction!(ci_test, module)?)?;
    module.add_function(wrap_pyfunction!(markov_blanket, module)?)?;
    module.add_function(wrap_pyfunction!(require_reachable, module)?)?;
    module.add_class::<PreparedTest>()?;
    module.add_class::<Tester>()
}
