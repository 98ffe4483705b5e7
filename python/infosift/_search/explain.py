"""`explain`."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.names import Names, unused_name
from infosift._base.options import seconds
from infosift._core import native
from infosift._core.requests import Answer
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.bins import edge_labels
from infosift._encode.coder import Bins
from infosift._encode.column import Column
from infosift._encode.nulls import Nulls
from infosift._prepare.prepared import Prepared
from infosift._present.words import bin_labels
from infosift._read import Data
from infosift._read.series import take
from infosift._results.dependency import CHANCE_EVIDENCE, Dependency
from infosift._results.explanation import Explanation
from infosift._results.profile import Rule
from infosift._search.choices import TIME_LIMIT
from infosift._search.run import prepare_set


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
    counts: str | None = None,
    groups: str | None = None,
    series: bool | None = None,
    time_limit: float | None = TIME_LIMIT,
    threads: int | None = None,
    progress: bool | None = None,
) -> Explanation:
    """The target's commonest value in each cell of `columns`, and the rows that have another.

    A cell is the rows that agree on the columns' values or bins. Give a result of `discover`,
    such as `found[0]`, to see the very cells that it scored, or a rule of `profile` to compare
    values as they are; with names, the columns take the bins that have the most evidence.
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
    options = {"time_limit": seconds(time_limit)}
    with running(threads, progress) as runner:
        problem, choices = prepare_set(
            data,
            columns,
            target,
            bins,
            categorical=categorical,
            numeric=numeric,
            nulls=nulls,
            weights=weights,
            counts=counts,
            groups=groups,
            series=series,
        )
        targets = problem.roles.targets
        found = native.explain(runner, problem.table, targets, options | {"picked_from": choices})
    return _explanation(problem, found)


def _explanation(problem: Prepared, found: Answer) -> Explanation:
    columns, targets, best = problem.columns, problem.roles.targets, found["set"]
    names, shown = best["columns"], [*best["columns"], *targets]
    edges = {
        name: edge_labels(columns[name], cuts)
        for name, cuts in zip(shown, best["edges"] + found["target_edges"], strict=True)
        if cuts is not None
    }
    examples, broken, their_cells = (
        np.array(found[field], np.intp) for field in ("examples", "exceptions", "exception_cells")
    )

    def labels(name: str, bins: Sequence[int] | None) -> pl.Series:
        """For each cell, the user's own value or its bin."""
        if bins is None:
            return _values(columns[name], examples)
        texts, missing = bin_labels(edges[name]), columns[name].missing
        places = np.where(False if missing is None else missing[examples], -1, bins)
        return take(pl.Series(name, texts, pl.Enum(texts)), places)

    cell_parts = [
        *map(labels, shown, found["bins"]),
        pl.Series("support", found["support"], pl.Int64),
        pl.Series("purity", found["purity"], pl.Float64),
    ]
    exception_parts = [
        pl.Series("row", columns[names[0]].in_source(broken), pl.Int64),
        *(_values(columns[name], broken) for name in shown),
        *(
            take(values, their_cells).alias("expected" if len(targets) == 1 else f"expected {name}")
            for name, values in zip(targets, cell_parts[len(names) :], strict=False)
        ),
    ]
    return Explanation(
        columns=names,
        edges={name: edges[name] for name in names if name in edges},
        explained=best["explained"],
        target=targets,
        cells=_frame(cell_parts, theirs=range(len(shown))),
        exceptions=_frame(exception_parts, theirs=range(1, len(shown) + 1)),
        rows=found["rows"],
        violations=found["violations"],
        _commonest=found["commonest"],
        _may_be_chance=best["evidence"] < CHANCE_EVIDENCE,
        doubts=raised(found["doubts"]),
    )


def _values(column: Column, rows: NDArray[np.intp]) -> pl.Series:
    missing = False if column.missing is None else column.missing[rows]
    return take(column.source, np.where(missing, -1, column.in_source(rows)))


def _frame(parts: Sequence[pl.Series], theirs: Iterable[int]) -> pl.DataFrame:
    """The parts at the positions `theirs` keep their names, and the others give way."""
    names = {at: parts[at].name for at in theirs}
    for at, part in enumerate(parts):
        if at not in names:
            names[at] = unused_name(part.name, names.values())
    return pl.DataFrame({names[at]: part for at, part in enumerate(parts)})
