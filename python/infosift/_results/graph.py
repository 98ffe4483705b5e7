"""What `learn_graph` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from infosift._base.extras import require
from infosift._base.words import counted, listed
from infosift._doubts import Doubt
from infosift._present.graph.chart import chart
from infosift._present.graph.dot import dot_text
from infosift._present.graph.layout import LEGEND, Layout, Link, lay_out
from infosift._present.graph.svg import svg
from infosift._present.html import html_paragraph
from infosift._present.json import json_text
from infosift._present.page import page
from infosift._present.summary import Summary
from infosift._present.words import more_lines, pvalue_text
from infosift._results.result import LINES_SHOWN, Result, frame_of, public_fields, with_doubts

if TYPE_CHECKING:
    import altair as alt
    import networkx as nx

# A notebook draws no larger graph unasked, as the picture would be slow and unreadable.
EDGES_DRAWN = 200
# A picture with more edges than this for each of its boxes shows only the strongest.
_EDGES_A_BOX, _LEAST_EDGES_DRAWN = 1.5, 20
_SIGNS = {1: "+", -1: "-", 0: "", None: ""}


@dataclass(frozen=True, repr=False)
class Edge:
    """A direct dependence between two columns. What was not measured is None.

    Attributes:
        source: The cause. If the edge is not `directed`, it is merely the earlier column of the
            table.
        target: The other column.
        directed: Whether the options, the lag or most resamples decide the direction.
        pvalue: Of the two columns, given the effect's other parents in `Graph.to_dag()`. The search
            chose the edge on the same rows, so it flatters, and it says nothing of the direction.
            It is None if those parents leave nothing to test.
        lag: The source is so many rows earlier.
        strength: The share of the effect's variation that the edge adds to those parents.
        sign: 1 if the two rise together, -1 if one falls as the other rises, and 0 if neither.
        stability: The share of the resamples that have the edge.
        arrow_stability: The share that direct it from the source to the target.
        reverse_stability: The share that direct it the other way.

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
    lag: int
    strength: float | None
    sign: int | None
    stability: float | None
    arrow_stability: float | None
    reverse_stability: float | None

    def __repr__(self) -> str:
        named = {one.name: getattr(self, one.name) for one in fields(self)}
        named["lag"] = self.lag or None
        shown = (f"{n}={v!r}" for n, v in named.items() if v is not None or n == "pvalue")
        return f"Edge({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Graph(Result):
    """The direct dependences of a table, with an arrow where the direction can be told.

    Attributes:
        edges: In the table's order of their sources, then of their targets, then by lag.
        kinds: Whether each column of the graph was taken as "categorical", "numeric" or, if it
            has few values whose order other columns follow, "ordinal".
        set_aside: For each constant, duplicated or identifier column, why it is left out.
        interchangeable: Groups that depend on each other only jointly, as in an XOR of fair coins,
            where any member could be the effect. The arrows point to the last.
        pooled: Columns with so many categories that the score took the rarer ones as one.
        method: As given.
        rows: The number of rows used. Copies count once.
        complete: False if the time limit cut the search, its resamples or its tests short.
        dummies: Sets of columns that are the indicators of one category.
        order: The columns in an order that every arrow within a row follows.
        lags: As given.
        resamples: The number that were finished. A graph with no edge needs none.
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
    order: tuple[str, ...]
    lags: int
    resamples: int
    doubts: tuple[Doubt, ...]

    @property
    def nodes(self) -> tuple[str, ...]:
        """The columns of the graph in the table's order, with or without an edge."""
        return tuple(self.kinds)

    def to_dag(self) -> "Graph":
        """The same graph with every edge directed and no cycle, for tools that need one.

        The arrows stay, and the other edges follow `order`. The data do not decide those, so look
        at their `arrow_stability` before you rely on them.
        """
        rank = {name: at for at, name in enumerate(self.order)}
        place = {name: at for at, name in enumerate(self.nodes)}
        edges = []
        for edge in self.edges:
            is_onward = edge.directed or rank[edge.source] < rank[edge.target]
            edges.append(replace(edge if is_onward else _turned(edge), directed=True))
        edges.sort(key=lambda edge: (place[edge.source], place[edge.target], edge.lag))
        return replace(self, edges=tuple(edges))

    def to_polars(self) -> pl.DataFrame:
        """One row an edge, with each of its fields. Only a row that is `directed` is an arrow."""
        return frame_of(self.edges, Edge)

    def to_json(self) -> str:
        """An object with every field, `nodes`, and the printed `notes`."""
        return json_text(vars(self) | {"nodes": self.nodes, "notes": _notes(self)})

    def to_dot(self) -> str:
        """The graph in Graphviz's language, with the nodes and edges of `to_networkx()`.

        An edge with no direction is drawn once, as a dashed line.
        """
        return dot_text([*self.nodes, *_past(self, self.edges)], _links(self, self.edges))

    def to_networkx(self) -> "nx.DiGraph[str]":
        """A `DiGraph`, in which an edge with no direction is there both ways round.

        A column's value two rows earlier is a node of its own, such as "price[t-2]". Nodes have the
        attributes `kind`, `column` and `lag`. Edges have their fields, but for any that is None,
        which GraphML and GML cannot hold.
        """
        graph: nx.DiGraph[str] = require("networkx", extra="networkx").DiGraph()
        nodes = {name: (name, 0) for name in self.nodes} | _past(self, self.edges)
        for node, (column, lag) in nodes.items():
            graph.add_node(node, kind=self.kinds[column], column=column, lag=lag)
        for edge in [*self.edges, *(_turned(edge) for edge in self.edges if not edge.directed)]:
            measures = public_fields(edge, but=("source", "target"))
            known = {name: value for name, value in measures.items() if value is not None}
            graph.add_edge(_source(self, edge), edge.target, **known)
        return graph

    def to_html(self) -> str:
        """A report with the picture and every edge: one page that needs no other file."""
        drawn, *doubts = with_doubts(self, [_summary(self, len(self.edges))])
        sections = [("Direct dependences", drawn), *(("Before you rely on it", d) for d in doubts)]
        return page("infosift: a causal graph", sections)

    def plot(self) -> "alt.LayerChart":
        """An Altair chart, with causes to the left of their effects.

        Of a dense graph it shows the strongest edges, and says so.
        """
        drawn = _drawn(self)
        return chart(_layout(self, drawn), _headline(self), _captions(self, drawn))

    def _summaries(self, most: int = LINES_SHOWN) -> list[Summary]:
        return [_summary(self, most)]


def _turned(edge: Edge) -> Edge:
    forth, back = edge.arrow_stability, edge.reverse_stability
    return replace(
        edge, source=edge.target, target=edge.source, arrow_stability=back, reverse_stability=forth
    )


def _source(graph: Graph, edge: Edge) -> str:
    """The name of the source at its lag, which is that of no other column."""
    name = f"{edge.source}[t-{edge.lag}]" if edge.lag else edge.source
    while edge.lag and name in graph.kinds:
        name += "'"
    return name


def _past(graph: Graph, edges: Sequence[Edge]) -> dict[str, tuple[str, int]]:
    """The column and the lag of each lagged source."""
    return {_source(graph, edge): (edge.source, edge.lag) for edge in edges if edge.lag}


def _strongest(edges: Sequence[Edge]) -> list[Edge]:
    return sorted(edges, key=lambda edge: -(edge.strength or 0))


def _drawn(graph: Graph) -> list[Edge]:
    """The edges that a picture has room for: each column's strongest, then the strongest of all."""
    ranked = _strongest(graph.edges)
    kept = set({name: e for e in reversed(ranked) for name in (e.source, e.target)}.values())
    most = max(_LEAST_EDGES_DRAWN, _EDGES_A_BOX * (len(graph.kinds) + len(_past(graph, ranked))))
    kept.update(e for e in ranked if len(kept) + 1 <= most or e.strength is None)
    return [edge for edge in graph.edges if edge in kept]


def _layout(graph: Graph, edges: Sequence[Edge]) -> Layout:
    lags = {name: lag for name, (_, lag) in _past(graph, edges).items()}
    return lay_out([*graph.nodes, *lags], _links(graph, edges), lags)


def _captions(graph: Graph, drawn: Sequence[Edge]) -> list[str]:
    captions = [*LEGEND] if any(edge.strength is not None for edge in drawn) else []
    if len(drawn) < len(graph.edges):
        captions.append(
            f"The picture has the {len(drawn):,} strongest of {len(graph.edges):,} edges."
        )
    return captions


def _cells(edge: Edge) -> dict[str, str]:
    """What is known of an edge, by heading."""
    cells: dict[str, str] = {}
    if edge.strength is not None:
        cells |= {"strength": f"{edge.strength:.3f}", "sign": _SIGNS[edge.sign]}
    if edge.stability is not None:
        arrow = f"{edge.arrow_stability:.0%}" if edge.directed else ""
        cells |= {"stability": f"{edge.stability:.0%}", "arrow": arrow}
    return cells | {"p-value": pvalue_text(edge.pvalue)}


def _summary(graph: Graph, most: int) -> Summary:
    shown = set(_strongest(graph.edges)[:most])
    cells = {edge: _cells(edge) for edge in graph.edges if edge in shown}
    headings = max(cells.values(), key=len, default={})
    rows = []
    for edge, own in cells.items():
        ends = _source(graph, edge), "->" if edge.directed else "--", edge.target
        rows.append([*ends, *(own.get(heading, "") for heading in headings)])
    header, align = ("source", "", "target", *headings), "<<<" + ">" * len(headings)
    notes = more_lines(len(graph.edges) - most) + _notes(graph)
    return Summary(_headline(graph), header, rows, align, notes, picture=partial(_picture, graph))


def _picture(graph: Graph) -> str:
    if len(edges := _drawn(graph)) > EDGES_DRAWN:
        return html_paragraph("The graph is too large to draw here; use plot() or to_dot().")
    return svg(_layout(graph, edges), _headline(graph), _captions(graph, edges))


def _links(graph: Graph, edges: Sequence[Edge]) -> list[Link]:
    def remark(edge: Edge) -> str:
        return ", ".join(f"{heading} {cell}" for heading, cell in _cells(edge).items() if cell)

    return [
        Link(_source(graph, e), e.target, e.directed, remark(e), e.strength, e.sign) for e in edges
    ]


def _headline(graph: Graph) -> str:
    edges = counted(len(graph.edges), "edge") if graph.edges else "No edge"
    columns = counted(len(graph.kinds), "column")
    how = "PC" if graph.method == "pc" else "score"
    return f"{edges} among {columns}, by {how}, from {graph.rows:,} rows"


def _notes(graph: Graph) -> list[str]:
    notes = []
    joined = {name for edge in graph.edges for name in (edge.source, edge.target)}
    if joined and (alone := [name for name in graph.nodes if name not in joined]):
        notes.append(f"With no edge: {listed(alone)}.")
    if not all(edge.directed for edge in graph.edges):
        why = "has no stable direction" if graph.resamples else "fits the data either way round"
        notes.append(f"An edge with no arrow {why}; tiers can decide it.")
    if graph.resamples:
        notes.append(
            f"Stability is the share of {counted(graph.resamples, 'resample')} with the edge, and "
            "arrow the share with its direction."
        )
    if any(edge.lag for edge in graph.edges):
        notes.append("[t-1] marks a column's value one row earlier.")
    if any(doubt.kind == "serial_rows" for doubt in graph.doubts):
        notes.append("If the rows are in time order, lags= finds links from earlier rows.")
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
