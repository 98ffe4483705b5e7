//! Entropy, conditional mutual information and the independence test.

use infosift::Control;
use infosift::mixed::{
    self, AnalyticOptions, EntropyOptions, EstimateOptions, Estimator, Method, Neighbors, Rows,
    Scheme, TestOptions, TestResult, Transform, Variable,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arrays::Slice;
use crate::errors::{to_python, unknown};
use crate::runner::Runner;

#[derive(FromPyObject)]
pub(crate) enum Array<'py> {
    Numeric(Slice<'py, f64>),
    Categorical(Slice<'py, u32>),
}

fn variables<'a>(arrays: &'a [Array<'_>]) -> PyResult<Vec<Variable<'a>>> {
    let variable = |array: &'a Array<'_>| {
        Ok(match array {
            Array::Numeric(values) => Variable::Numeric(values.as_slice()?),
            Array::Categorical(labels) => Variable::Categorical(labels.as_slice()?),
        })
    };
    arrays.iter().map(variable).collect()
}

/// The columns of x, y and z.
type Arrays<'py> = [Vec<Array<'py>>; 3];

fn sample<'a>([x, y, z]: &'a Arrays<'_>) -> PyResult<[Vec<Variable<'a>>; 3]> {
    Ok([variables(x)?, variables(y)?, variables(z)?])
}

#[derive(FromPyObject)]
pub(crate) enum NeighborSetting {
    Count(usize),
    Share(f64),
}

fn neighbors(setting: Option<&NeighborSetting>) -> Neighbors {
    match setting {
        None => Neighbors::Auto,
        Some(&NeighborSetting::Count(count)) => Neighbors::Count(count),
        Some(&NeighborSetting::Share(share)) => Neighbors::Share(share),
    }
}

/// Read from the Python dataclass of the same name.
#[derive(FromPyObject)]
pub(crate) struct EstimateSettings {
    estimator: String,
    neighbors: Option<NeighborSetting>,
    transform: Option<String>,
    seed: u64,
}

impl EstimateSettings {
    fn options(&self) -> PyResult<EstimateOptions> {
        let mut options = EstimateOptions::default();
        options.estimator = match self.estimator.as_str() {
            "cmih" => Estimator::Cmih,
            "fp" => Estimator::Fp,
            "ms" => Estimator::Ms,
            "ravk" => Estimator::Ravk,
            "lh" => Estimator::Lh,
            other => return Err(unknown("estimator", other)),
        };
        options.transform = match self.transform.as_deref() {
            Some("auto") => Transform::Auto,
            Some("rank") => Transform::Rank,
            None => Transform::Raw,
            Some(other) => return Err(unknown("transform", other)),
        };
        options.neighbors = neighbors(self.neighbors.as_ref());
        options.seed = self.seed;
        Ok(options)
    }
}

/// Read from the Python dataclass of the same name.
#[derive(FromPyObject)]
pub(crate) struct TestSettings {
    estimate: EstimateSettings,
    scheme: String,
    permutations: usize,
    refine: bool,
    early_stop: bool,
    method: String,
    series: bool,
}

/// Each row's unit.
type Groups<'py> = Option<Slice<'py, u32>>;

impl TestSettings {
    fn rows<'a>(&self, groups: &'a Groups<'_>) -> PyResult<Rows<'a>> {
        Ok(match groups {
            Some(labels) => Rows::Groups(labels.as_slice()?),
            None if self.series => Rows::Series,
            None => Rows::Independent,
        })
    }

    fn options(&self) -> PyResult<TestOptions> {
        let mut options = TestOptions::default();
        options.estimate = self.estimate.options()?;
        options.scheme = match self.scheme.as_str() {
            "locat" => Scheme::LocAt,
            "loct" => Scheme::LocT,
            "glot" => Scheme::GloT,
            other => return Err(unknown("scheme", other)),
        };
        options.method = match self.method.as_str() {
            "permutation" => Method::Permutation,
            "analytic" => Method::Analytic,
            other => return Err(unknown("method", other)),
        };
        options.permutations = self.permutations;
        options.refine = self.refine;
        options.early_stop = self.early_stop;
        Ok(options)
    }
}

/// Returns the entropy and the number of lone rows.
#[pyfunction]
fn entropy(
    py: Python<'_>,
    runner: &Runner,
    columns: Vec<Array<'_>>,
    given: Vec<Array<'_>>,
    settings: EstimateSettings,
) -> PyResult<(f64, usize)> {
    let (columns, given) = (variables(&columns)?, variables(&given)?);
    let mut options = EntropyOptions::default();
    options.neighbors = neighbors(settings.neighbors.as_ref());
    options.seed = settings.seed;
    let found =
        runner.run(py, |control| mixed::entropy_typed(&columns, &given, &options, control))?;
    Ok((found.value, found.lone_rows))
}

/// Returns the information and the number of lone rows.
#[pyfunction]
fn cmi(
    py: Python<'_>,
    runner: &Runner,
    arrays: Arrays<'_>,
    settings: EstimateSettings,
) -> PyResult<(f64, usize)> {
    let ([x, y, z], options) = (sample(&arrays)?, settings.options()?);
    let found = runner.run(py, |control| mixed::cmi_typed(&x, &y, &z, &options, control))?;
    Ok((found.value, found.lone_rows))
}

#[pyfunction]
fn row_order<'py>(
    py: Python<'py>,
    runner: &Runner,
    columns: Vec<Array<'_>>,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let columns = variables(&columns)?;
    Ok(runner.run(py, |_| mixed::row_order(&columns))?.into_pyarray(py))
}

#[pyclass(frozen, get_all, module = "infosift._native")]
struct TestOutcome {
    statistic: f64,
    pvalue: f64,
    null_distribution: Py<PyArray1<f64>>,
    stopped_early: bool,
    least_pvalue: f64,
    lone_rows: usize,
    looks_serial: bool,
    misfit: bool,
}

impl TestOutcome {
    fn new(py: Python<'_>, result: TestResult) -> Self {
        Self {
            statistic: result.statistic,
            pvalue: result.pvalue,
            null_distribution: result.null_distribution.into_pyarray(py).unbind(),
            stopped_early: result.stopped_early,
            least_pvalue: result.least_pvalue,
            lone_rows: result.lone_rows,
            looks_serial: result.looks_serial,
            misfit: result.misfit,
        }
    }
}

#[pyfunction]
fn ci_test(
    py: Python<'_>,
    runner: &Runner,
    arrays: Arrays<'_>,
    settings: TestSettings,
    groups: Groups<'_>,
) -> PyResult<TestOutcome> {
    let ([x, y, z], options, rows) =
        (sample(&arrays)?, settings.options()?, settings.rows(&groups)?);
    let result =
        runner.run(py, |control| mixed::ci_test_typed(&x, &y, &z, rows, &options, control))?;
    Ok(TestOutcome::new(py, result))
}

#[pyclass(frozen, module = "infosift._native")]
struct PreparedTest(mixed::PreparedTest);

#[pymethods]
impl PreparedTest {
    #[new]
    fn new(
        py: Python<'_>,
        runner: &Runner,
        arrays: Arrays<'_>,
        settings: TestSettings,
        groups: Groups<'_>,
    ) -> PyResult<Self> {
        let ([x, y, z], options, rows) =
            (sample(&arrays)?, settings.options()?, settings.rows(&groups)?);
        runner
            .run(py, |control| mixed::PreparedTest::new_typed(&x, &y, &z, rows, &options, control))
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

    fn conclude(&self, py: Python<'_>, null: Slice<'_, f64>) -> PyResult<TestOutcome> {
        Ok(TestOutcome::new(py, self.0.conclude(null.as_slice()?.to_vec())))
    }
}

#[pyclass(frozen, module = "infosift._native")]
struct AnalyticTester(mixed::AnalyticTester);

#[pymethods]
impl AnalyticTester {
    #[new]
    fn new(
        py: Python<'_>,
        runner: &Runner,
        columns: Vec<Array<'_>>,
        settings: TestSettings,
        groups: Groups<'_>,
    ) -> PyResult<Self> {
        let (columns, mut options) = (variables(&columns)?, AnalyticOptions::default());
        options.rows = settings.rows(&groups)?;
        runner.run(py, |_| mixed::AnalyticTester::new(&columns, &options)).map(Self)
    }

    /// Without a runner the test runs on the calling thread, and Ctrl-C waits for its end.
    fn test(
        &self,
        py: Python<'_>,
        runner: Option<&Runner>,
        sets: [Vec<usize>; 3],
    ) -> PyResult<TestOutcome> {
        let work = |control: &Control| self.0.test(&sets[0], &sets[1], &sets[2], control);
        let result = match runner {
            Some(runner) => runner.run(py, work)?,
            None => py.detach(|| work(&Control::default())).map_err(to_python)?,
        };
        Ok(TestOutcome::new(py, result.into()))
    }
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(entropy, module)?)?;
    module.add_function(wrap_pyfunction!(cmi, module)?)?;
    module.add_function(wrap_pyfunction!(row_order, module)?)?;
    module.add_function(wrap_pyfunction!(ci_test, module)?)?;
    module.add_class::<AnalyticTester>()?;
    module.add_class::<PreparedTest>()?;
    module.add_class::<TestOutcome>()
}
