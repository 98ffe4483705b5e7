//! Borrows NumPy arrays of category codes as columns of the core.

use infosift::Column;
use pyo3::prelude::*;

use crate::arrays::Slice;
use crate::errors::to_python;

/// The `array` of a Python `Codes`.
#[derive(FromPyObject)]
pub(crate) enum CodeArray<'py> {
    Narrow(Slice<'py, u8>),
    Wide(Slice<'py, u32>),
}

impl CodeArray<'_> {
    pub(crate) fn column(&self) -> PyResult<Column<'_>> {
        match self {
            Self::Narrow(codes) => Column::from_bytes(codes.as_slice()?),
            Self::Wide(codes) => Column::new(codes.as_slice()?),
        }
        .map_err(to_python)
    }
}

pub(crate) fn columns<'a>(arrays: &'a [CodeArray<'_>]) -> PyResult<Vec<Column<'a>>> {
    arrays.iter().map(CodeArray::column).collect()
}
