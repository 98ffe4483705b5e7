//! Bindings of the selection of many columns.

use std::time::Duration;

use infosift::select::{self as core, SelectOptions, Selection, Suspect, Term};
use pyo3::prelude::*;

use crate::coding::{RawTable, kind_name};
use crate::runner::Runner;

/// The fields of a Python `SelectQuery`.
#[derive(FromPyObject)]
pub(crate) struct SelectQuery {
    target: String,
    n: Option<usize>,
    max_size: usize,
    groups: Option<String>,
    weights: Option<String>,
    resamples: usize,
    seed: u64,
    seconds: Option<f64>,
}

/// A Python `Selected`.
#[derive(IntoPyObject)]
pub(crate) struct Selected {
    columns: Vec<String>,
    terms: Vec<(Vec<String>, f64, f64, bool)>,
    stability: Vec<(String, f64)>,
    resamples: usize,
    stand_ins: Vec<(String, Vec<String>)>,
    suspects: Vec<(Vec<String>, String, f64)>,
    proven_size: usize,
    timed_out: bool,
    rows: u64,
    scanned_rows: Option<usize>,
    merged_classes: Option<usize>,
    repeated_share: Option<f64>,
    kinds: Vec<(String, &'static str)>,
    constant: Vec<String>,
    id_like: Vec<String>,
}

impl From<Selection> for Selected {
    fn from(kept: Selection) -> Self {
        let term = |term: Term| (term.columns, term.gain, term.evidence, term.proven);
        let suspect = |found: Suspect| (found.columns, found.leak.to_string(), found.explained);
        Self {
            columns: kept.columns,
            terms: kept.terms.into_iter().map(term).collect(),
            stability: kept.stability,
            resamples: kept.resamples,
            stand_ins: kept.stand_ins,
            suspects: kept.suspects.into_iter().map(suspect).collect(),
            proven_size: kept.proven_size,
            timed_out: kept.timed_out,
            rows: kept.rows,
            scanned_rows: kept.scanned_rows,
            merged_classes: kept.merged_classes,
            repeated_share: kept.repeated_share,
            kinds: kept.kinds.into_iter().map(|(name, kind)| (name, kind_name(kind))).collect(),
            constant: kept.constant,
            id_like: kept.id_like,
        }
    }
}

#[pyfunction]
pub(crate) fn select(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    query: SelectQuery,
) -> PyResult<Selected> {
    let (table, mut options) = (table.named()?, SelectOptions::default());
    (options.n, options.max_size) = (query.n, query.max_size);
    (options.groups, options.weights) = (query.groups, query.weights);
    (options.resamples, options.seed) = (query.resamples, query.seed);
    options.time_limit = query.seconds.and_then(|s| Duration::try_from_secs_f64(s).ok());
    runner.run(py, |control| core::select(&table, &query.target, &options, control)).map(Into::into)
}
