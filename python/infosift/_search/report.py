"""Puts what the core found into the user's terms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import polars as pl

from infosift._base.options import nats_per_unit
from infosift._base.words import listed
from infosift._core.requests import Answer
from infosift._doubts import Doubt
from infosift._encode.bins import edge_labels
from infosift._prepare.prepared import Prepared
from infosift._results.dependency import Dependency, Origin

# Amounts with no more values than this lose little as categories.
_FEW_VALUES = 20
_LABELS_READ = 100
_DECIMAL = re.compile(r"\s*-?\d+\.\d+\s*")


def dependencies(
    problem: Prepared, found: Answer, level: float, base: float | None, doubts: tuple[Doubt, ...]
) -> tuple[tuple[Dependency, ...], Origin]:
    labels = cache(lambda name, edges: edge_labels(problem.columns[name], edges))

    def edges_of(names: Iterable[str], each: Iterable[Sequence[float] | None]) -> dict[str, Any]:
        pairs = zip(names, each, strict=True)
        return {name: labels(name, edges) for name, edges in pairs if edges is not None}

    targets, unit, used = problem.roles.targets, nats_per_unit(base), found["score"]
    score = next(iter(used)) if isinstance(used, dict) else used
    smi = used["Smi"] if score == "Smi" else None
    alpha, prior = (smi["alpha"], smi["prior"].lower()) if smi else (None, None)
    of_target = edges_of(targets, found["target_edges"])
    origin = Origin(score.lower(), alpha, prior, float(level), base, targets, of_target)

    def dependency(one: Answer) -> Dependency:
        names, edges = one["columns"], one["edges"]
        edges = {} if edges.count(None) == len(edges) else edges_of(names, edges)
        measures = one["score"] / unit, one["explained"], one["evidence"]
        return Dependency(names, *measures, edges, origin, doubts)

    return tuple(map(dependency, found["sets"])), origin


def notes(problem: Prepared, reports: Iterable[Answer]) -> Iterator[str]:
    """Which candidates were set aside, and which may have been misread."""
    texts = {
        "constant": "Constant, so left out: {}.",
        "identifier": "ID-like, so left out: {}. Name a column in `columns` to search it anyway.",
        "kept": "ID-like, with a new value in almost every row: {}.",
        "amount": "Numbers held as text, so not binned: {}. Cast such a column to floats.",
    }
    names: dict[str, list[str]] = {key: [] for key in texts}
    for report in reports:
        name, left_out = report["name"], report["left_out"]
        if name in problem.roles.identifiers:
            names["identifier" if left_out else "kept"].append(repr(name))
        elif left_out or report["id_like"]:
            names[left_out["reason"] if left_out else "kept"].append(repr(name))
        has_many = report["levels"][0] > _FEW_VALUES
        if has_many and _is_amount(problem.columns[name].source):
            names["amount"].append(repr(name))
    return (texts[key].format(listed(some)) for key, some in names.items() if some)


def tolerance_note(tolerance: float, found: Answer) -> Iterator[str]:
    is_finished = not found["timed_out"] and found["next_size_seconds"] is None
    if tolerance and not found["exact"] and is_finished:
        yield f"Within the tolerance: no other set beats the last one by more than {tolerance:g}."


def _is_amount(source: pl.Series) -> bool:
    """A few blank cells are enough to make pandas read a column of amounts as text."""
    if source.dtype != pl.String:
        return False
    labels = [label for label in source[:_LABELS_READ].to_list() if label]
    return 2 * sum(bool(_DECIMAL.fullmatch(label)) for label in labels) > len(labels)
