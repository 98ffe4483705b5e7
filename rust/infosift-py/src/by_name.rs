//! Options and answers cross as dicts of named fields, so that each is declared in the core alone.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pythonize::{PythonizeTypes, PythonizeUnnamedMappingAdapter, depythonize, pythonize_custom};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Options from a dict. A field that it lacks has the core's default.
pub(crate) struct ByName<T>(pub(crate) T);

pub(crate) type Answer<T> = PyResult<ByName<T>>;

pub(crate) fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// Sets of column names, such as x, y and z. The core takes `slices(&names(&sets))`.
pub(crate) type Sets<const N: usize = 3> = [Vec<String>; N];

pub(crate) fn names<const N: usize>(sets: &Sets<N>) -> [Vec<&str>; N] {
    sets.each_ref().map(|set| borrowed(set))
}

pub(crate) fn slices<T, const N: usize>(sets: &[Vec<T>; N]) -> [&[T]; N] {
    sets.each_ref().map(Vec::as_slice)
}

impl<'py, T: DeserializeOwned> FromPyObject<'_, 'py> for ByName<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(depythonize(&object)?))
    }
}

/// Python's results are immutable, so sequences become tuples.
struct Frozen;

impl PythonizeTypes for Frozen {
    type Map = PyDict;
    type NamedMap = PythonizeUnnamedMappingAdapter<PyDict>;
    type List = PyTuple;
}

impl<'py, T: Serialize> IntoPyObject<'py> for ByName<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(pythonize_custom::<Frozen, _>(py, &self.0)?)
    }
}

/// Puts a job's default options into the module's `DEFAULTS`, for Python's signatures to show.
pub(crate) fn add_defaults<T: Default + Serialize>(
    module: &Bound<'_, PyModule>,
    job: &str,
) -> PyResult<()> {
    module.getattr("DEFAULTS")?.set_item(job, ByName(T::default()))
}
