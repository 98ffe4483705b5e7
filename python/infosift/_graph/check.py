"""`check_graph`: tests a graph that the user drew."""

from collections.abc import Iterable, Sequence

from infosift._base.names import Names
from infosift._base.options import probability, seconds
from infosift._core import native
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.nulls import Nulls, with_rows_kept
from infosift._exceptions import InputError
from infosift._graph.knowledge import checked_edges
from infosift._prepare.prepared import prepare
from infosift._read import Data
from infosift._results.graph import Graph
from infosift._results.graph_check import GraphCheck

DEFAULTS = native.DEFAULTS["check_graph"]


def check_graph(
    data: Data,
    arrows: Iterable[Sequence[str]] | Graph,
    *,
    columns: Names | None = None,
    exclude: Names = (),
    level: float = DEFAULTS["level"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = DEFAULTS["nulls"],
    groups: str | None = None,
    counts: str | None = None,
    series: bool | None = None,
    time_limit: float | None = DEFAULTS["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
) -> GraphCheck:
    """Test whether a table agrees with a causal graph, and name the pairs that it does not explain.

    A graph claims that any two columns with no arrow between them are independent, given the
    parents of both. Each claim gets the analytic test of `ci_test`.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file path.
        arrows: (source, target) pairs that form no cycle, a frame with those two columns, a
            networkx `DiGraph`, or a `Graph`.
        columns: The columns of the graph; by default, all of the table's, or those of a `Graph`.
            One that no arrow names is claimed to be independent of all others.
        level: The chance that a true graph has any pair called missing.
        nulls: With "drop", each pair is tested on the rows that have its columns. With "category",
            being missing is a value of its own. "raise" refuses gaps.
        time_limit: Seconds after which the pairs tested so far decide, with a warning.

    The other options are those of `learn_graph`.

    Examples:
        >>> import infosift
        >>> rain, hose = [1, 0, 0] * 80, [1, 0, 0, 0] * 60
        >>> table = {"rain": rain, "hose": hose, "wet": list(map(max, rain, hose))}
        >>> infosift.check_graph(table, [("rain", "wet")]).missing
        (('hose', 'wet'),)
    """
    level = probability("level", level)
    if isinstance(arrows, Graph):
        if arrows.lags:
            raise InputError("check_graph tests arrows within a row, so the graph can have no lags")
        columns = arrows.nodes if columns is None else columns
        arrows = arrows.to_dag()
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
    pairs = checked_edges(arrows, prepared.names, "arrows")
    if absent := {name for pair in pairs for name in pair} - set(prepared.roles.candidates):
        raise InputError(f"arrows names {min(absent)!r}, which is not among the graph's columns")
    options = {
        "level": level,
        "nulls": "drop" if nulls == "raise" else nulls,
        "time_limit": seconds(time_limit),
    }
    with running(threads, progress) as runner:
        found = native.check_graph(runner, prepared.table, pairs, options)
    return GraphCheck(
        pvalue=found["pvalue"],
        missing=found["missing"],
        claims=tuple((c["pair"], c["given"], c["pvalue"]) for c in found["claims"]),
        untested=found["untested"],
        level=level,
        rows=found["rows"],
        doubts=raised(found["doubts"]),
    )
