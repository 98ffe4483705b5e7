//! Borrows the columns of a Python `RawTable` as a named table of the core, and codes one column.

use std::sync::Arc;

use infosift::coding::{CodeVec, Feature};
use infosift::{Bins, Edge, Kind, NamedColumn, NamedTable};
use numpy::{IntoPyArray, PyArrayDescrMethods};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::arrays::Slice;
use crate::by_name::ByName;
use crate::errors::{InputError, to_python};

macro_rules! number_arrays {
    ($($variant:ident($type:ty, $kind:literal)),+) => {
        enum Numbers<'py> {
            $($variant(Slice<'py, $type>)),+
        }

        /// By hand, since the derived one builds an exception for each type that does not fit.
        impl<'py> FromPyObject<'_, 'py> for Numbers<'py> {
            type Error = PyErr;

            fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                let dtype = array.cast::<PyUntypedArray>()?.dtype();
                $(if (dtype.kind(), dtype.itemsize()) == ($kind, size_of::<$type>()) {
                    return Ok(Self::$variant(array.extract()?));
                })+
                Err(InputError::new_err(format!("the core takes no values of type {dtype}")))
            }
        }

        impl Numbers<'_> {
            fn named(&self, name: &str, are_times: bool) -> PyResult<NamedColumn<'_>> {
                Ok(match self {
                    $(Self::$variant(values) if are_times => {
                        NamedColumn::times(name, values.as_slice()?)
                    }
                    Self::$variant(values) => NamedColumn::numbers(name, values.as_slice()?),)+
                })
            }
        }
    };
}

number_arrays! {
    F64(f64, b'f'), F32(f32, b'f'), I64(i64, b'i'), I32(i32, b'i'), I16(i16, b'i'), I8(i8, b'i'),
    U64(u64, b'u'), U32(u32, b'u'), U16(u16, b'u'), U8(u8, b'u')
}

#[derive(FromPyObject)]
enum RawBins {
    Auto(#[expect(dead_code, reason = "it is always \"auto\"")] String),
    Count(usize),
    Edges(ByName<Vec<Edge>>),
}

/// A Python `RawColumn`.
#[derive(FromPyObject)]
pub(crate) struct RawColumn<'py> {
    name: String,
    values: Numbers<'py>,
    missing: Option<Slice<'py, bool>>,
    kind: Option<ByName<Kind>>,
    bins: Option<RawBins>,
    are_times: bool,
    is_kept: bool,
    texts: Vec<String>,
}

impl RawColumn<'_> {
    fn named(&self) -> PyResult<NamedColumn<'_>> {
        let Self { name, values, missing, kind, bins, are_times, is_kept, texts } = self;
        let mut column = values.named(name, *are_times)?.with_bins(match bins {
            Some(RawBins::Auto(_)) => Bins::Auto,
            Some(RawBins::Count(count)) => Bins::Count(*count),
            Some(RawBins::Edges(edges)) => Bins::Edges(edges.0.clone()),
            None => Bins::None,
        });
        if let Some(missing) = missing {
            column = column.with_missing(missing.as_slice()?);
        }
        if let Some(ByName(kind)) = *kind {
            column = column.with_kind(kind);
        }
        column = column.with_texts(texts);
        Ok(if *is_kept { column.kept() } else { column })
    }
}

/// A Python `RawTable`.
#[derive(FromPyObject)]
pub(crate) struct RawTable<'py> {
    columns: Vec<RawColumn<'py>>,
    counts: Option<RawColumn<'py>>,
    weights: Option<RawColumn<'py>>,
    groups: Option<RawColumn<'py>>,
    series: Option<bool>,
}

impl RawTable<'_> {
    pub(crate) fn named(&self) -> PyResult<NamedTable<'_>> {
        let columns = self.columns.iter().map(RawColumn::named).collect::<PyResult<_>>()?;
        let mut table = NamedTable::new(columns).map_err(to_python)?;
        if let Some(counts) = &self.counts {
            table = table.with_counts(counts.named()?).map_err(to_python)?;
        }
        if let Some(weights) = &self.weights {
            table = table.with_weights(weights.named()?).map_err(to_python)?;
        }
        if let Some(groups) = &self.groups {
            table = table.with_groups(groups.named()?).map_err(to_python)?;
        }
        Ok(match self.series {
            Some(is_series) => table.with_series(is_series),
            None => table,
        })
    }
}

/// The fields of a Python `Codes`.
#[derive(IntoPyObject)]
pub(crate) struct Coded<'py> {
    kind: ByName<Kind>,
    array: Bound<'py, PyAny>,
    levels: usize,
    edges: ByName<Option<Arc<[Edge]>>>,
    id_like: bool,
}

/// The finest coding of a table's first column.
#[pyfunction]
pub(crate) fn encode<'py>(
    py: Python<'py>,
    table: RawTable<'_>,
    is_target: bool,
) -> PyResult<Coded<'py>> {
    let table = table.named()?;
    let mut feature = py.detach(|| Feature::first(&table, is_target));
    let finest = feature.codings.pop().expect("a feature has a coding");
    let array = match finest.codes {
        CodeVec::Narrow(codes) => codes.into_pyarray(py).into_any(),
        CodeVec::Wide(codes) => codes.into_pyarray(py).into_any(),
    };
    let (kind, edges) = (ByName(feature.kind), ByName(finest.edges));
    Ok(Coded { kind, array, levels: finest.levels, edges, id_like: feature.id_like })
}
