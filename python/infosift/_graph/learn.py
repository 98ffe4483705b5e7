"""`learn_graph`: from a table to its causal graph."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal

import numpy as np

from infosift._base.names import Names, resolve
from infosift._base.options import one_of, probability, seconds
from infosift._core import native
from infosift._core.graph import GraphRequest, LearnedGraph
from infosift._core.requests import RawTable
from infosift._core.running import running
from infosift._core.settings import seed_of, warn_of_idle_options
from infosift._encode.coder import Coder
from infosift._encode.column import as_column
from infosift._encode.nulls import Nulls, usable_rows
from infosift._exceptions import InputError, warn
from infosift._graph.knowledge import checked_edges, checked_tiers
from infosift._read import Data, open_table
from infosift._results.graph import Edge, Graph, doubts

METHODS = ("score", "pc")
LEVEL = 0.01


def learn_graph(
    data: Data,
    *,
    method: Literal["score", "pc"] = "score",
    columns: Names | None = None,
    exclude: Names = (),
    tiers: Iterable[Names] | None = None,
    forbidden: Iterable[Sequence[str]] = (),
    required: Iterable[Sequence[str]] = (),
    level: float = LEVEL,
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    time_limit: float | None = 60,
    rng: int | np.random.Generator = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Graph:
    """Find which columns depend on each other directly, and which way where that can be told.

    Columns may be any mix of numbers and categories, and links need not be linear. An edge gets an
    arrow only where the data or the options decide it. Reading arrows as causes assumes that rows
    are independent, that there is no feedback, and that no cause of two columns is hidden.
    Constant, duplicated and identifier columns are left out, with a warning.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file path.
        method: "score" searches for the graph that fits best and checks its edges by test. It also
            finds parents that act only together, as in an XOR. "pc" is PC-stable, on the analytic
            test of `ci_test`.
        columns: The columns of the graph, at most 1,000; by default, all.
        exclude: Columns to leave out.
        tiers: Lists of names, earliest first. No arrow points to an earlier tier. Columns in no
            tier are free.
        forbidden: (source, target) arrows that the graph may not have. To rule out any edge
            between two columns, forbid both arrows.
        required: (source, target) arrows that the graph must have.
        level: For "pc": an edge goes once a test gives it a p-value above this.
        categorical: Columns to take as categories whatever their type.
        numeric: Columns to take as numbers however few their values, or if they count the rows.
        nulls: With "category", a missing value is a value of its own, but a test leaves out the
            rows that lack a column which it holds fixed. "drop" leaves out each row that lacks any
            value, and "raise" refuses it.
        time_limit: Seconds after which the graph so far is returned, with a warning.
        rng: A seed or a NumPy Generator, for the orders of columns that "score" tries.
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
    warn_of_idle_options("method='score'", level=method == "score" and level != LEVEL)
    table = open_table(data)
    coder = Coder.of(table.names, "auto", categorical, numeric)
    chosen = set(table.names if columns is None else resolve(columns, table.names, "columns"))
    chosen -= set(resolve(exclude, table.names, "exclude"))
    names = [name for name in table.names if name in chosen]
    if len(names) < 2:
        raise InputError(f"a graph needs at least two columns, not {len(names)}")
    # What is known of the whole table may be passed with any choice of its columns.
    ruled_out = checked_edges(forbidden, table.names, "forbidden")
    request = GraphRequest(
        pc_level=level if method == "pc" else None,
        tiers=[sorted(chosen.intersection(tier)) for tier in checked_tiers(tiers, table.names)],
        forbidden=list(filter(chosen.issuperset, ruled_out)),
        required=checked_edges(required, table.names, "required"),
        seconds=seconds(time_limit),
        seed=seed_of(rng),
    )
    loaded = usable_rows([as_column(series) for series in table.load(names)], nulls)
    with running(threads, progress) as runner:
        found = native.learn_graph(runner, RawTable(list(map(coder.raw, loaded))), request)
    graph = Graph(
        edges=tuple(Edge(*fields) for fields in found["edges"]),
        kinds=dict(found["kinds"]),
        set_aside=dict(found["set_aside"]),
        interchangeable=tuple(map(tuple, found["interchangeable"])),
        pooled=tuple(found["pooled"]),
        method=method,
        rows=len(loaded[0]),
        complete=found["complete"],
    )
    for doubt in chain(doubts(graph), _doubts_of_rows(graph, found)):
        warn(doubt)
    return graph


def _doubts_of_rows(graph: Graph, found: LearnedGraph) -> Iterator[str]:
    if share := found["repeated_share"]:
        yield (
            f"about {share:.0%} of the rows repeat another, far more than the columns' own "
            "frequencies explain; if they are copies, they make false edges, so drop them"
        )
    serial = set(found["serial"])
    if edge := next((e for e in graph.edges if serial.issuperset((e.source, e.target))), None):
        yield (
            f"{edge.source!r} and {edge.target!r} each follow the row before; if the rows are in "
            "time order, their edge may be false, so take differences or use tigramite_test"
        )
