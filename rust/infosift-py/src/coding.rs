//! Bindings of the loops that turn raw values into codes.

use infosift::coding;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::columns::{CodeArray, columns};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[derive(FromPyObject)]
pub(crate) enum Integers<'py> {
    Long(PyReadonlyArray1<'py, i64>),
    Short(PyReadonlyArray1<'py, i32>),
    Byte(PyReadonlyArray1<'py, u8>),
}

#[pyfunction]
pub(crate) fn small_integer_codes<'py>(
    py: Python<'py>,
    values: Integers<'py>,
) -> PyResult<Option<(Array<'py, u8>, usize)>> {
    fn code<T: numpy::Element + Copy + Into<i64>>(
        values: &PyReadonlyArray1<'_, T>,
    ) -> PyResult<Option<(Vec<u8>, usize)>> {
        let slice = values.as_slice()?;
        Ok(values.py().detach(|| coding::small_integer_codes(slice)))
    }
    let coded = match &values {
        Integers::Long(values) => code(values),
        Integers::Short(values) => code(values),
        Integers::Byte(values) => code(values),
    }?;
    Ok(coded.map(|(codes, levels)| (codes.into_pyarray(py), levels)))
}

#[pyfunction]
pub(crate) fn bin_codes<'py>(
    py: Python<'py>,
    values: PyReadonlyArray1<'py, f64>,
    edges: PyReadonlyArray1<'py, f64>,
) -> PyResult<Array<'py, u8>> {
    let (values, edges) = (values.as_slice()?, edges.as_slice()?);
    Ok(py.detach(|| coding::bin_codes(values, edges)).into_pyarray(py))
}

#[pyfunction]
pub(crate) fn distinct_rows<'py>(
    py: Python<'py>,
    arrays: Vec<CodeArray<'py>>,
    weights: Option<PyReadonlyArray1<'py, u64>>,
    most: usize,
) -> PyResult<Option<(Array<'py, u32>, Array<'py, u64>)>> {
    let (columns, weights) =
        (columns(&arrays)?, weights.as_ref().map(|w| w.as_slice()).transpose()?);
    let distinct = py.detach(|| coding::distinct_rows(&columns, weights, most));
    Ok(distinct.map(|(rows, weights)| (rows.into_pyarray(py), weights.into_pyarray(py))))
}

#[derive(FromPyObject)]
pub(crate) enum Numbers<'py> {
    Float(PyReadonlyArray1<'py, f64>),
    Integer(PyReadonlyArray1<'py, i64>),
}

type Binning<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// The edges and the codes for each of the nested bin counts.
#[pyfunction]
pub(crate) fn equal_frequency<'py>(
    values: Numbers<'py>,
    weights: Option<PyReadonlyArray1<'py, u64>>,
    counts: Vec<usize>,
) -> PyResult<Vec<Binning<'py>>> {
    let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
    match &values {
        Numbers::Float(values) => binnings(values, weights, &counts),
        Numbers::Integer(values) => binnings(values, weights, &counts),
    }
}

fn binnings<'py, T: numpy::Element + coding::Value>(
    values: &PyReadonlyArray1<'py, T>,
    weights: Option<&[u64]>,
    counts: &[usize],
) -> PyResult<Vec<Binning<'py>>> {
    let (py, values) = (values.py(), values.as_slice()?);
    let mut quantiles = py.detach(|| coding::Quantiles::new(values, weights));
    let ladder = py.detach(|| quantiles.nested_edges(counts));
    let binning = |edges: Vec<T>| {
        let codes = if edges.len() < 256 {
            py.detach(|| quantiles.codes(&edges, |code| code as u8)).into_pyarray(py).into_any()
        } else {
            py.detach(|| quantiles.codes(&edges, |code| code as u32)).into_pyarray(py).into_any()
        };
        (edges.into_pyarray(py).into_any(), codes)
    };
    Ok(ladder.into_iter().map(binning).collect())
}
