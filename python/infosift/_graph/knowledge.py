"""Checks the shape and the names of tiers and edges. The core checks that they agree."""

import os
from collections.abc import Iterable, Sequence, Set
from types import SimpleNamespace
from typing import Any

import polars as pl

from infosift._base.names import Names, resolve
from infosift._exceptions import InputError
from infosift._prepare.loading import load
from infosift._results.graph import Edge, Graph


def checked_tiers(tiers: Iterable[Names] | None, known: Sequence[str]) -> list[tuple[str, ...]]:
    if tiers is None:
        return []
    if not _is_ordered(tiers):
        raise InputError(f"tiers takes a list of lists of names, earliest first, not {tiers!r}")
    return [resolve(tier, known, "tiers") for tier in tiers]


def checked_edges(edges: object, known: Sequence[str], option: str) -> list[tuple[str, str]]:
    takes = f"{option} takes a list of (source, target) pairs, such as [('a', 'b')]"
    if isinstance(edges, str | os.PathLike):
        raise InputError(f"{takes}, not text or a file; networkx can read a DiGraph from DOT")
    pairs = []
    for edge in _items(edges, option):
        if isinstance(edge, Edge | SimpleNamespace):
            pair = _arrow(edge, option)
        else:
            pair = tuple(edge) if _is_ordered(edge) else ()
        if len(pair) != 2:
            raise InputError(f"{takes}; {edge!r} is not a pair")
        resolve(pair, known, option)
        pairs.append((str(pair[0]), str(pair[1])))
    return pairs


def _items(edges: Any, option: str) -> Iterable[Any]:
    """Iterating would give a frame's columns, and a networkx graph's nodes."""
    if isinstance(edges, Graph):
        return edges.edges
    if hasattr(edges, "is_directed"):
        if not edges.is_directed():
            raise InputError(f"{option} takes a directed graph; give each edge a direction")
        return list(edges.edges())
    if hasattr(edges, "columns"):
        columns = load(edges)
        resolve(["source", "target"], list(columns), f"the frame of {option}")
        rows = pl.DataFrame(columns).iter_rows(named=True)
        return [SimpleNamespace(**{"directed": True, "lag": 0} | row) for row in rows]
    return [] if edges is None else edges if isinstance(edges, Iterable) else [edges]


def _arrow(edge: Edge | SimpleNamespace, option: str) -> tuple[str, ...]:
    about = f"{option}: the edge of {edge.source!r} and {edge.target!r}"
    if edge.lag:
        raise InputError(f"{about} has a lag; give only arrows within a row")
    if not edge.directed:
        raise InputError(f"{about} has no direction; leave it out, or direct it with to_dag()")
    return edge.source, edge.target


def _is_ordered(items: object) -> bool:
    return isinstance(items, Iterable) and not isinstance(items, str | Set | dict)
