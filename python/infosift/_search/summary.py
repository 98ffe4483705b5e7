"""Puts a search's result into words and a table."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from infosift._present.summary import Summary
from infosift._present.words import counted, edge_texts, listed, percent

if TYPE_CHECKING:
    from infosift._search.results import Dependency, Discovery

CHANCE_EVIDENCE = 3.0
_EDGES_SHOWN = 15


def summarise(found: "Discovery", most: int) -> Summary:
    shown = found[:most]
    best = max((dependency.score for dependency in shown), default=0.0)
    decimals = 6 if 0 < best < 0.01 else 4
    rows = [
        (
            str(rank),
            set_text(dependency),
            f"{dependency.score:z.{decimals}f}",
            percent(dependency.explained),
            f"{dependency.evidence:z,.1f}" + ("?" if may_be_chance(dependency) else " "),
        )
        for rank, dependency in enumerate(shown, 1)
    ]
    bars = [dependency.score / best if best > 0 else 0.0 for dependency in shown]
    header = ("#", "columns", "score", "explained", "evidence ")
    return Summary(headline(found), header, rows, "><>>>", list(_notes(found, most)), bars)


def may_be_chance(dependency: "Dependency") -> bool:
    return dependency.evidence < CHANCE_EVIDENCE


def headline(found: "Discovery") -> str:
    about = f"{listed(found.target)} ({counted(found.rows, 'row')})"
    if all(map(may_be_chance, found)):
        return f"Nothing stands out from chance for {about}"
    return f"What determines {about}" + ("" if found.exact else ": the best found, not proven")


def set_text(dependency: "Dependency") -> str:
    """The names, with the number of bins of each binned column."""
    edges = dependency.edges
    return ", ".join(
        f"{name} [{len(edges[name]) + 1}]" if name in edges else name for name in dependency.columns
    )


def unit_text(base: float | None) -> str:
    return "nats" if base is None else "bits" if base == 2 else f"base-{base:g} units"


def _notes(found: "Discovery", most: int) -> Iterator[str]:
    if len(found) > most:
        yield f"... and {len(found) - most:,} more; to_polars() has them all."
    if any(map(may_be_chance, found[:most])):
        yield f"? Evidence under {CHANCE_EVIDENCE:g}: the set may be chance."
    yield _proof(found)
    smoothing = "" if found.alpha is None else f", alpha {found.alpha:g}, {found.prior} prior"
    yield f"Score: {found.score} in {unit_text(found.base)}{smoothing}."
    if any(dependency.edges for dependency in found[:most]):
        yield "[n] is a column's number of bins. Each bin holds its upper edge."
    best_edges = found[0].edges if found else {}
    for whose, edges in (("target", found.target_edges), ("first set", best_edges)):
        for name, values in edges.items():
            cuts = listed(edge_texts(values), most=_EDGES_SHOWN) or "no value"
            yield f"In the {whose}, {name} is cut at {cuts}."
    yield from found.notes


def _proof(found: "Discovery") -> str:
    counts = sorted({count for offered in found.resolutions.values() for count in offered})
    choices = listed(list(map(str, counts)), "or") if len(counts) < 5 else f"up to {max(counts)}"
    binned = f", with numeric columns in {choices} bins" if counts else ""
    sets = f"sets of up to {counted(found.proven_size, 'column')}{binned}"
    if found.exact:
        return f"Exact: proven best among {sets}."
    proven = f"proven only among {sets}" if found.proven_size else "no size of set is covered"
    return f"Not exact: {proven}. No other set scores above {found.upper_bound:.4f}."
