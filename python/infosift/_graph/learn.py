"""`learn_graph`: from a table to its causal graph."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal

import numpy as np
import polars as pl

from infosift._base.names import Names
from infosift._base.options import one_of, probability, seconds, seed_of, whole_number
from infosift._core import native
from infosift._core.running import running
from infosift._doubts import raised, warn_of_idle_options
from infosift._encode.nulls import Nulls, with_rows_kept
from infosift._graph.knowledge import checked_edges, checked_tiers
from infosift._prepare.prepared import prepare
from infosift._read import Data
from infosift._results.graph import Edge, Graph

METHODS = ("score", "pc")
MOST_REPEATS = 10**6
DEFAULTS = native.DEFAULTS["learn_graph"]


def learn_graph(
    data: Data,
    *,
    method: Literal["score", "pc"] = DEFAULTS["method"],
    columns: Names | None = None,
    exclude: Names = (),
    lags: int = DEFAULTS["lags"],
    resamples: int = DEFAULTS["resamples"],
    tiers: Iterable[Names] | None = None,
    forbidden: Iterable[Sequence[str]] = (),
    required: Iterable[Sequence[str]] = (),
    level: float = DEFAULTS["level"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = DEFAULTS["nulls"],
    groups: str | None = None,
    counts: str | None = None,
    series: bool | None = None,
    time_limit: float | None = DEFAULTS["time_limit"],
    rng: int | np.random.Generator = DEFAULTS["seed"],
    threads: int | None = None,
    progress: bool | None = None,
) -> Graph:
    """Find which columns depend on each other directly, and which way where that can be told.

    Columns may be any mix of numbers and categories, and links need not be linear. An edge gets an
    arrow only where most resamples of the rows agree on it, or the options decide it. Reading
    arrows as causes assumes that there is no feedback within a row, and that no cause of two
    columns is hidden. Constant, duplicated and identifier columns are left out, with a warning.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file path.
        method: "score" searches for the graph that fits best and checks its edges by test. It also
            finds parents that act only together, as in an XOR. "pc" is PC-stable, on the analytic
            test of `ci_test`.
        columns: The columns of the graph, at most 1,000; by default, all.
        exclude: Columns to leave out.
        lags: If above 0, the rows are a series in time order, and a cause may be up to so many
            rows earlier than its effect. A column's own past can be among its causes.
        resamples: How often the search is repeated on half of the rows. With 0, edges have no
            stability, and the arrows are those of the one best graph.
        tiers: Lists of names, earliest first. No arrow points to an earlier tier, at any lag.
            Columns in no tier are free.
        forbidden: (source, target) arrows that the graph may not have, at any lag. To rule out
            any edge between two columns, forbid both arrows.
        required: (source, target) arrows that the graph must have within a row.
        level: For "pc": an edge goes once a test gives it a p-value above this.
        categorical: Columns to take as categories whatever their type.
        numeric: Columns to take as numbers however few their values, or if they count the rows.
        nulls: With "drop", each link is judged on the rows that have its columns. With "category",
            being missing is a value of its own, which can have edges. "raise" refuses gaps.
        groups: A column that names each row's unit, such as a patient. Evidence is then counted by
            unit. With `lags`, each unit is a series of its own.
        counts: A column that says how many observations each row stands for.
        series: Whether the rows are a time series. By default that is judged from the rows, and
            so is whether some are copies.
        time_limit: Seconds after which the graph so far is returned, with a warning.
        rng: A seed or a NumPy Generator, for the resamples and the orders that "score" tries.
        threads: By default, the cores that the process may use. The result does not depend on it.
        progress: Whether to show progress; by default, on a terminal or in a notebook.

    Examples:
        >>> import infosift
        >>> rain, hose = [1, 0, 0] * 80, [1, 0, 0, 0] * 60
        >>> table = {"wet": list(map(max, rain, hose)), "rain": rain, "hose": hose}
        >>> graph = infosift.learn_graph(table)
        >>> [(edge.source, edge.target, edge.directed) for edge in graph.edges]
        [('rain', 'wet', True), ('hose', 'wet', True)]
    """
    one_of("method", method, METHODS)
    level = probability("level", level)
    warn_of_idle_options("method='score'", level=method == "score" and level != DEFAULTS["level"])
    prepared = prepare(
        data,
        columns=columns,
        exclude=exclude,
        categorical=categorical,
        numeric=numeric,
        nulls=with_rows_kept(nulls),
        counts=counts,
        groups=groups,
        series=series,
    )
    # What is known of the whole table may be passed with any choice of its columns.
    known, chosen = prepared.names, set(prepared.roles.candidates)
    ruled_out = checked_edges(forbidden, known, "forbidden")
    options = {
        "method": method,
        "level": level,
        "lags": whole_number("lags", lags, least=0, most=MOST_REPEATS),
        "resamples": whole_number("resamples", resamples, least=0, most=MOST_REPEATS),
        "nulls": "drop" if nulls == "raise" else nulls,
        "tiers": [sorted(chosen.intersection(tier)) for tier in checked_tiers(tiers, known)],
        "forbidden": list(filter(chosen.issuperset, ruled_out)),
        "required": checked_edges(required, known, "required"),
        "time_limit": seconds(time_limit),
        "seed": seed_of(rng),
    }
    # True is more than False, so the edges of a flag can have a sign.
    flags = {n for n, column in prepared.columns.items() if column.source.dtype == pl.Boolean}
    raw = [one._replace(kind=None) if one.name in flags else one for one in prepared.table.columns]
    with running(threads, progress) as runner:
        found = native.learn_graph(runner, replace(prepared.table, columns=raw), options)
    left_out = [doubt for doubt in found["doubts"] if doubt["kind"] == "set_aside"]
    return Graph(
        edges=tuple(Edge(**edge) for edge in found["edges"]),
        kinds=dict(found["nodes"]),
        set_aside=dict(chain(*(zip(d["columns"], d["reasons"], strict=True) for d in left_out))),
        interchangeable=found["interchangeable"],
        pooled=found["pooled"],
        method=method,
        rows=found["rows"],
        complete=found["complete"],
        dummies=found["dummies"],
        order=found["order"],
        lags=found["lags"],
        resamples=found["resamples"],
        doubts=raised(found["doubts"]),
    )
