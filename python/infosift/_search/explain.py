"""`explain`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.names import Names
from infosift._core.requests import Query, Weights
from infosift._core.running import running
from infosift._encode.bins import edge_labels
from infosift._encode.coder import Bins, Coder
from infosift._encode.codes import Codes, encode, joint
from infosift._encode.column import Column
from infosift._encode.nulls import Nulls
from infosift._prepare.prepared import Prepared, loaded
from infosift._prepare.roles import Roles
from infosift._present.words import bin_labels
from infosift._read import Data, open_table
from infosift._read.series import take
from infosift._results.dependency import CHANCE_EVIDENCE, Dependency
from infosift._results.explanation import Explanation
from infosift._results.profile import Rule
from infosift._search.evaluate import evaluate
from infosift._search.run import run_search


def explain(
    data: Data,
    columns: Names | Dependency | Rule,
    target: Names,
    *,
    bins: Bins = "auto",
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    weights: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Explanation:
    """The target's commonest value in each cell of `columns`, and the rows that have another.

    A cell is the rows that agree on the columns' values or bins. Give a result of `discover`,
    such as `found[0]`, to see the very cells that it scored, or a rule of `profile` to compare
    values as they are; with names, the bins are those that `evaluate` chooses at `alpha="auto"`.
    A tie between values goes to the one commoner in the whole table, then to the one met first.
    The options are those of `discover`.

    Examples:
        >>> import infosift
        >>> rule = infosift.explain("examples/penguins.csv", "island", "species")
        >>> rule.cells.row(0)[:3]
        ('Dream', 'Chinstrap', 124)
    """
    if isinstance(columns, Rule):
        columns, bins = columns.columns, None if bins == "auto" else bins
    table = open_table(data)
    coder = Coder.of(table.names, bins, categorical, numeric)
    if isinstance(columns, Dependency):
        dependency = columns
    else:
        dependency = evaluate(
            table,
            columns,
            target,
            alpha="auto",
            bins=bins,
            categorical=coder.kinds.categorical,
            numeric=coder.kinds.numeric,
            nulls=nulls,
            weights=weights,
            threads=threads,
            progress=progress,
        )
    names = dependency.columns
    roles = Roles.of(table.names, target, names, given=names, counts=weights)
    problem = loaded(table, roles, coder.pinning(names, dependency.edges), nulls)
    # The set may have been picked from all the table's columns.
    query = Query(score="plugin", k=1, picked_from=roles.choices(table.names))
    with running(threads, False) as runner:
        found = run_search(runner, problem, query)
    ((*_, explained, evidence),) = found["sets"]
    return _explanation(problem, found["rows"], explained, evidence)


@dataclass(frozen=True)
class _Majorities:
    """For each cell: a row that has its commonest value, and its counts."""

    example: NDArray[np.intp]
    support: NDArray[np.float64]
    agreeing: NDArray[np.float64]
    information: NDArray[np.float64]
    commonest_overall: int

    @classmethod
    def of(cls, cells: Codes, target: Codes, weights: Weights | None) -> Self:
        counts = None if weights is None else weights.astype(np.float64)
        pairs = joint([cells, target])
        first = np.full(pairs.levels, len(pairs.array))
        np.minimum.at(first, pairs.array, np.arange(len(pairs.array)))
        cell, value = cells.array[first], target.array[first]
        n_xy = np.bincount(pairs.array, counts).astype(np.float64)
        n_x, n_y = np.bincount(cell, n_xy).astype(np.float64), np.bincount(value, n_xy)
        ranked = np.lexsort((first, -n_y[value], -n_xy, cell))
        best = ranked[np.searchsorted(cell[ranked], np.arange(cells.levels))]
        terms = n_xy * np.log(n_xy * n_xy.sum() / (n_x[cell] * n_y[value]))
        information = np.bincount(cell, terms).astype(np.float64)
        return cls(first[best], n_x, n_xy[best], information, int(n_y.max()))


def _explanation(problem: Prepared, rows: int, explained: float, evidence: float) -> Explanation:
    names, targets, counts = problem.roles.candidates, problem.roles.targets, problem.table.counts
    weights = None if counts is None else counts.values.astype(np.uint64)
    columns = problem.columns
    codes = {
        raw.name: encode(raw, weights, is_target=raw.name in targets)
        for raw in problem.table.columns
    }
    cells, classes = (joint([codes[name] for name in some]) for some in (names, targets))
    rule = _Majorities.of(cells, classes, weights)
    purity = rule.agreeing / rule.support
    # Rounding keeps the order of summation, which follows the labels, from breaking a tie.
    order = np.lexsort((rule.example, -rule.information.round(9)))
    example_of_row = rule.example[cells.array]
    broken = np.flatnonzero(classes.array != classes.array[example_of_row])
    broken = broken[np.argsort(-purity[cells.array[broken]], kind="stable")]

    shown = [*names, *targets]
    cell_parts = [
        *(_labels(columns[name], codes[name], rule.example[order]) for name in shown),
        pl.Series("support", rule.support[order].astype(np.int64)),
        pl.Series("purity", purity[order]),
    ]
    exception_parts = [
        pl.Series("row", _positions(columns[names[0]], broken), pl.Int64),
        *(_values(columns[name], broken) for name in shown),
        *(
            _labels(columns[target], codes[target], example_of_row[broken]).alias(
                "expected" if len(targets) == 1 else f"expected {target}"
            )
            for target in targets
        ),
    ]
    return Explanation(
        columns=names,
        edges={
            name: edge_labels(columns[name], edges)
            for name in names
            if (edges := codes[name].edges) is not None
        },
        explained=explained,
        target=targets,
        cells=_frame(cell_parts, theirs=range(len(shown))),
        exceptions=_frame(exception_parts, theirs=range(1, len(shown) + 1)),
        rows=rows,
        violations=rows - int(rule.agreeing.sum()),
        _commonest=rule.commonest_overall,
        _may_be_chance=evidence < CHANCE_EVIDENCE,
    )


def _positions(column: Column, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    return rows if column.source_rows is None else column.source_rows[rows]


def _values(column: Column, rows: NDArray[np.intp]) -> pl.Series:
    missing = False if column.missing is None else column.missing[rows]
    return take(column.source, np.where(missing, -1, _positions(column, rows)))


def _labels(column: Column, codes: Codes, rows: NDArray[np.intp]) -> pl.Series:
    """The user's own values, or their bins."""
    if codes.edges is None:
        return _values(column, rows)
    labels = bin_labels(edge_labels(column, codes.edges))
    missing = False if column.missing is None else column.missing[rows]
    bins = np.where(missing, -1, codes.array[rows].astype(np.int64))
    return take(pl.Series(column.name, labels, pl.Enum(labels)), bins)


def _frame(parts: Sequence[pl.Series], theirs: Iterable[int]) -> pl.DataFrame:
    """The parts at the positions `theirs` keep their names, and the others give way."""
    names = {at: parts[at].name for at in theirs}
    for at, part in enumerate(parts):
        if at not in names:
            name = part.name
            while name in names.values():
                name += "_"
            names[at] = name
    return pl.DataFrame({names[at]: part for at, part in enumerate(parts)})
