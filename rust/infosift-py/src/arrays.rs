//! The one way to take an array from Python.

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// A NumPy array that can be read as a slice. It is copied only if it is strided or misaligned,
/// as those are that Dask moves between workers.
pub(crate) struct Slice<'py, T: Element>(PyReadonlyArray1<'py, T>);

impl<'py, T: Element> FromPyObject<'_, 'py> for Slice<'py, T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let mut array = object.cast::<PyArray1<T>>()?.to_owned();
        if !(array.is_aligned() && array.is_contiguous()) {
            array = array.call_method0("copy")?.cast_into()?;
        }
        Ok(Self(array.try_readonly()?))
    }
}

impl<T: Element> Slice<'_, T> {
    pub(crate) fn as_slice(&self) -> PyResult<&[T]> {
        Ok(self.0.as_slice()?)
    }
}
