"""Puts what the core found into the user's terms: results, notes and warnings."""

import re
from typing import Any

import polars as pl

from infosift._base.options import nats_per_unit
from infosift._base.words import listed
from infosift._core.requests import Found, Query
from infosift._encode.bins import edge_labels
from infosift._encode.kinds import MAX_NUMERIC_CATEGORIES
from infosift._exceptions import warn
from infosift._prepare.prepared import Prepared
from infosift._results.dependency import Dependency, Origin

FEW_ROWS = 20
_LABELS_READ = 100
_DECIMAL = re.compile(r"\s*-?\d+\.\d+\s*")


def dependencies(
    problem: Prepared, query: Query, found: Found, base: float | None
) -> tuple[tuple[Dependency, ...], Origin]:
    edges = {key: edge_labels(problem.columns[key[0]], at) for key, at in found["edges"].items()}
    targets, unit = problem.roles.targets, nats_per_unit(base)
    of_target: dict[str, tuple[Any, ...]] = {
        target: cuts for target in targets for (name, _), cuts in edges.items() if name == target
    }
    prior = query.prior if query.score == "smi" else None
    origin = Origin(query.score, found["alpha"], prior, query.level, base, targets, of_target)
    return tuple(
        Dependency(
            tuple(names), score / unit, explained, evidence, {key[0]: edges[key] for key in binned}
        )._found_by(origin)
        for names, binned, score, explained, evidence in found["sets"]
    ), origin


def notes(problem: Prepared, found: Found) -> tuple[str, ...]:
    """What was set aside, and what may have been misread."""
    texts = {
        "constant": "Constant, so left out: {}.",
        "id": "ID-like, so left out: {}. Name a column in `columns` to search it anyway.",
        "kept id": "ID-like, with a new value in almost every row: {}.",
        "amount": "Numbers held as text, so not binned: {}. Cast such a column to floats.",
    }
    names: dict[str, list[str]] = {key: [] for key in texts}
    candidates = set(problem.roles.candidates)
    for name, _, levels, _, id_like, left_out in found["columns"]:
        if name in candidates and (left_out or id_like):
            names[left_out or "kept id"].append(repr(name))
        if (
            name in candidates
            and levels > MAX_NUMERIC_CATEGORIES
            and _is_amount(problem.columns[name].source)
        ):
            names["amount"].append(repr(name))
    return tuple(texts[key].format(listed(some)) for key, some in names.items() if some)


def tolerance_note(query: Query, found: Found, nats_per_unit: float) -> tuple[str, ...]:
    if not query.tolerance or found["exact"] or found["timed_out"]:
        return ()
    tolerance = query.tolerance / nats_per_unit
    return (f"Within the tolerance: no other set beats the last one by more than {tolerance:g}.",)


def _is_amount(source: pl.Series) -> bool:
    """A few blank cells are enough to make pandas read a column of amounts as text."""
    if source.dtype != pl.String:
        return False
    labels = [label for label in source[:_LABELS_READ].to_list() if label]
    return 2 * sum(bool(_DECIMAL.fullmatch(label)) for label in labels) > len(labels)


def voice_doubts(query: Query, found: Found) -> None:
    if found["rows"] < FEW_ROWS:
        warn(f"only {found['rows']} rows are in use, too few to tell a dependency from chance")
    if twins := found["twins"]:
        warn(
            f"columns {twins[0]!r} and {twins[1]!r} split the rows alike, so their sets tie; "
            "exclude one of them"
        )
    warn_of_repeats(found["repeated_share"])
    if found["timed_out"]:
        warn(
            f"the search stopped at its time limit of {query.seconds:g} s, so the list is the "
            f"best found and is proven only for sets of up to {found['proven_size']} columns; "
            "raise time_limit, or set max_size"
        )
    elif found["alpha_timed_out"]:
        warn(
            f"the choice of alpha stopped at its share of the time limit of {query.seconds:g} s, "
            f"so another run may not choose {found['alpha']:g}; raise time_limit, or set alpha"
        )


def warn_of_repeats(share: float | None) -> None:
    if share:
        warn(
            f"about {share:.0%} of the rows repeat another, far more than the columns' own "
            "frequencies explain; if they are copies, the evidence is too high, so drop them or "
            "name each row's unit with groups="
        )
