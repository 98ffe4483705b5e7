//! The search for wrong cells.

use infosift::rules::{self as core, Cause, Confirmed, Kind, LabelledColumn, Options, Suggestion};
use pyo3::prelude::*;

use crate::arrays::Slice;
use crate::runner::Runner;

type Codes<'py> = Slice<'py, u32>;
/// Codes, the number of values, and their texts.
type Column<'py> = (Codes<'py>, usize, Vec<String>);
/// Columns, target and stored codes.
type GivenRule<'py> = (Vec<usize>, usize, Option<Vec<Codes<'py>>>);
/// Columns, target, examples and unseen keys.
type UsedRule = (Vec<usize>, usize, Option<Vec<u32>>, Vec<(u32, u32)>);
/// Row, column, probability, suggestion, the cause's name and numbers, rival, kind and rule.
type Finding = (
    usize,
    usize,
    f64,
    Option<Repair>,
    &'static str,
    (usize, u32, u32),
    Option<usize>,
    &'static str,
    Option<usize>,
);

#[derive(IntoPyObject)]
pub(crate) enum Repair {
    Code(u32),
    Text(String),
}

/// The cells that may be wrong, and the rules that were used.
#[pyfunction]
pub(crate) fn find_errors(
    py: Python<'_>,
    runner: &Runner,
    columns: Vec<Column<'_>>,
    confirmed: Vec<GivenRule<'_>>,
    search: bool,
    min_probability: f64,
) -> PyResult<(Vec<Finding>, Vec<UsedRule>)> {
    let columns = columns.iter().map(|(codes, levels, labels)| {
        Ok(LabelledColumn { codes: codes.as_slice()?, levels: *levels, labels })
    });
    let columns = columns.collect::<PyResult<Vec<_>>>()?;
    let confirmed = confirmed.iter().map(|(columns, target, stored)| {
        let stored = stored.as_ref().map(|all| all.iter().map(Codes::as_slice).collect());
        Ok(Confirmed { columns: columns.clone(), target: *target, stored: stored.transpose()? })
    });
    let options =
        Options { confirmed: confirmed.collect::<PyResult<_>>()?, search, min_probability };
    let found = runner.run(py, |control| core::find_errors(&columns, &options, control))?;
    Ok((
        found.findings.into_iter().map(finding).collect(),
        found.rules.into_iter().map(|r| (r.columns, r.target, r.examples, r.unseen)).collect(),
    ))
}

/// Each kind of finding, and whether its repair is made without being asked for.
#[pyfunction]
pub(crate) fn finding_kinds() -> Vec<(&'static str, bool)> {
    Kind::ALL.map(|kind| (kind.name(), kind.is_safe())).to_vec()
}

/// The safe kind that a repair could have, going by its two texts alone.
#[pyfunction]
pub(crate) fn kind_of_respelling(text: &str, suggestion: &str) -> Option<&'static str> {
    core::kind_of_respelling(text, suggestion).map(Kind::name)
}

fn finding(found: core::Finding) -> Finding {
    let (cause, numbers) = match found.cause {
        Cause::Target { rule, agreeing, rows } => ("target", (rule, agreeing, rows)),
        Cause::Key { rule, expected } => ("key", (rule, expected, 0)),
        Cause::Gap { rule, agreeing, rows } => ("gap", (rule, agreeing, rows)),
        Cause::Spelling { like, own, common } => ("spelling", (like as usize, own, common)),
        Cause::Placeholder => ("placeholder", (0, 0, 0)),
        Cause::StrayUnit => ("stray unit", (0, 0, 0)),
        Cause::UnitSpellings => ("unit spellings", (0, 0, 0)),
        Cause::Shape { usual } => ("shape", (usual as usize, 0, 0)),
        Cause::Encoding => ("encoding", (0, 0, 0)),
    };
    let repair = found.suggestion.map(|suggestion| match suggestion {
        Suggestion::Code(code) => Repair::Code(code),
        Suggestion::Text(text) => Repair::Text(text),
    });
    (
        found.row,
        found.column,
        found.probability,
        repair,
        cause,
        numbers,
        found.rival,
        found.kind.name(),
        found.rule,
    )
}
