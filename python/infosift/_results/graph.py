"""What `learn_graph` returns."""

from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from infosift._base.extras import require
from infosift._base.words import counted, listed
from infosift._doubts import Doubt
from infosift._present.graph.chart import chart
from infosift._present.graph.dot import dot_text
from infosift._present.graph.layout import Link, lay_out
from infosift._present.graph.svg import svg
from infosift._present.json import json_text
from infosift._present.page import page
from infosift._present.summary import Summary
from infosift._results.result import LINES_SHOWN, Result, frame_of, with_doubts

if TYPE_CHECKING:
    import altair as alt
    import networkx as nx

# A notebook draws no larger graph unasked, as the picture would be slow and unreadable.
EDGES_DRAWN = 200
_LEAST_PVALUE_SHOWN = 1e-16


@dataclass(frozen=True)
class Edge:
    """A direct dependence between two columns.

    If it is not `directed`, the data fit both directions, and `source` is merely the earlier
    column of the table. `pvalue` is that of the analytic test of the two columns given the
    effect's other parents, in one graph that fits. The search chose the edge on the same rows, so
    it flatters. It is None if the time limit passed first, or if those parents leave nothing to
    test: they determine one of the two, or few rows agree on them.

    Examples:
        >>> import infosift
        >>> edge = infosift.learn_graph({"n": [1, 2, 3, 4] * 20, "odd": [1, 0] * 40}).edges[0]
        >>> edge.source, edge.target, edge.directed, edge.pvalue < 0.001
        ('n', 'odd', False, True)
    """

    source: str
    target: str
    directed: bool
    pvalue: float | None


@dataclass(frozen=True, repr=False)
class Graph(Result):
    """What the acyclic graphs that fit a table best have in common.

    Attributes:
        edges: In the table's order of their sources, then of their targets.
        kinds: Whether each column of the graph was taken as "categorical", "numeric" or, if it
            has few values whose order other columns follow, "ordinal".
        set_aside: For each constant, duplicated or identifier column, why it is left out.
        interchangeable: Groups that depend on each other only jointly, as in an XOR of fair coins,
            where any member could be the effect. The arrows point to the last.
        pooled: Columns with so many categories that the score took the rarer ones as one.
        method: As given.
        rows: The number of rows used. Copies count once.
        complete: False if the time limit cut the search or its tests short.
        dummies: Sets of columns that are the indicators of one category.
        doubts: Those of the table, of the search, and of the edges' tests.

    Examples:
        >>> import infosift
        >>> graph = infosift.learn_graph({"n": [1, 2, 3, 4] * 20, "odd": [1, 0] * 40})
        >>> graph.nodes, len(graph.edges), graph.complete
        (('n', 'odd'), 1, True)
    """

    edges: tuple[Edge, ...]
    kinds: dict[str, str] = field(hash=False)
    set_aside: dict[str, str] = field(hash=False)
    interchangeable: tuple[tuple[str, ...], ...]
    pooled: tuple[str, ...]
    method: str
    rows: int
    complete: bool
    dummies: tuple[tuple[str, ...], ...]
    doubts: tuple[Doubt, ...]

    @property
    def nodes(self) -> tuple[str, ...]:
        """The columns of the graph in the table's order, with or without an edge."""
        return tuple(self.kinds)

    def to_polars(self) -> pl.DataFrame:
        """One row an edge, with `source`, `target`, `directed` and `pvalue`."""
        types = {"source": pl.String, "target": pl.String, "directed": pl.Boolean}
        return frame_of(self.edges, **types, pvalue=pl.Float64)

    def to_json(self) -> str:
        """An object with every field, `nodes`, and the printed `notes`."""
        return json_text(vars(self) | {"nodes": self.nodes, "notes": _notes(self)})

    def to_dot(self) -> str:
        """The graph in Graphviz's language. An edge with no direction has `dir=none`."""
        return dot_text(self.nodes, _links(self))

    def to_networkx(self) -> "nx.DiGraph[str]":
        """A `DiGraph`, in which an edge with no direction is there both ways round.

        Nodes have the attribute `kind`. Edges have `directed` and, if they were tested, `pvalue`:
        GraphML and GML cannot hold None.
        """
        graph: nx.DiGraph[str] = require("networkx", extra="networkx").DiGraph()
        graph.add_nodes_from((name, {"kind": kind}) for name, kind in self.kinds.items())
        for source, target, directed, pvalue in map(astuple, self.edges):
            arrows = [(source, target)] if directed else [(source, target), (target, source)]
            tested = {} if pvalue is None else {"pvalue": pvalue}
            graph.add_edges_from(arrows, directed=directed, **tested)
        return graph

    def to_html(self) -> str:
        """A report with the picture and every edge: one page that needs no other file."""
        drawn, *doubts = with_doubts(self, [_summary(self, len(self.edges), drawn=True)])
        sections = [("Direct dependences", drawn), *(("Before you rely on it", d) for d in doubts)]
        return page("infosift: a causal graph", sections)

    def plot(self) -> "alt.LayerChart":
        """An Altair chart, with causes to the left of their effects."""
        return chart(lay_out(self.nodes, _links(self)), _headline(self))

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        return [_summary(self, most)]

    def _repr_html_(self) -> str:
        summaries = with_doubts(self, [_summary(self, LINES_SHOWN, drawn=True)])
        return "".join(summary.html() for summary in summaries)


def _summary(graph: Graph, most: int, *, drawn: bool = False) -> Summary:
    rows = [
        [source, "->" if directed else "--", target, _pvalue_text(pvalue)]
        for source, target, directed, pvalue in map(astuple, graph.edges[:most])
    ]
    notes, picture = _notes(graph), ""
    if len(graph.edges) > most:
        notes.insert(0, f"… and {len(graph.edges) - most:,} more; to_polars() has them all.")
    if drawn and len(graph.edges) > EDGES_DRAWN:
        notes.append("The graph is too large to draw here; use plot() or to_dot().")
    elif drawn:
        picture = svg(lay_out(graph.nodes, _links(graph)), _headline(graph))
    header = ("source", "", "target", "p-value")
    return Summary(_headline(graph), header, rows, "<<<>", notes, picture=picture)


def _links(graph: Graph) -> list[Link]:
    return [
        Link(source, target, directed, f"p-value {_pvalue_text(pvalue)}")
        for source, target, directed, pvalue in map(astuple, graph.edges)
    ]


def _headline(graph: Graph) -> str:
    edges = counted(len(graph.edges), "edge") if graph.edges else "No edge"
    how = "PC" if graph.method == "pc" else "score"
    return f"{edges} among {len(graph.kinds):,} columns, by {how}, from {graph.rows:,} rows"


def _notes(graph: Graph) -> list[str]:
    notes = []
    joined = {name for edge in graph.edges for name in (edge.source, edge.target)}
    if joined and (alone := [name for name in graph.nodes if name not in joined]):
        notes.append(f"With no edge: {listed(alone)}.")
    if not all(edge.directed for edge in graph.edges):
        notes.append("An edge with no arrow fits the data either way round; tiers can decide it.")
    notes += [
        f"{listed(group)} are in a link that is only joint, and any of them could be the effect. "
        "The arrows point to the last; tiers can decide it."
        for group in graph.interchangeable
    ]
    notes += [
        f"{listed(names)} were taken as one category, so they have no edges among them."
        for names in graph.dummies
    ]
    return [*notes, "Hidden causes are assumed absent."]


def _pvalue_text(pvalue: float | None) -> str:
    if pvalue is None:
        return "not tested"
    return f"{pvalue:.2g}" if pvalue >= _LEAST_PVALUE_SHOWN else f"< {_LEAST_PVALUE_SHOWN:g}"
