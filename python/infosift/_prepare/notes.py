"""Columns that a search sets aside, and doubts about the table."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from infosift._base.words import listed
from infosift._encode.categories import Codes, same_but_for_labels
from infosift._encode.kinds import MAX_NUMERIC_CATEGORIES
from infosift._errors import InputError, warn
from infosift._prepare.features import Feature
from infosift._prepare.problem import Problem

FEW_ROWS = 20
_TWINS_COMPARED = 64
_LABELS_READ = 100
_DECIMAL = re.compile(r"\s*-?\d+\.\d+\s*")


def set_aside(
    problem: Problem, chosen: Collection[str], *, marginal: bool, auto_bins: bool
) -> tuple[Problem, list[str]]:
    """The problem without its constant columns and IDs, and notes that say so.

    An ID goes only where an automatic choice would be misled: bins of a row number echo the order
    in which the table was sorted. Columns that the user has `chosen` by name stay. Labels go by the
    `marginal` prior rather than by `alpha="auto"`, so that passing α back repeats a result.
    """
    constant = [f for f in problem.features if f.constant and f.name not in problem.given]
    varying = [f for f in problem.features if not f.constant or f.name in problem.given]
    if not varying:
        raise InputError(
            f"every candidate column is constant ({_listed(constant)}); "
            "add columns whose values vary"
        )

    def misleads(feature: Feature) -> bool:
        automatic = marginal if feature.codings[0].edges is None else auto_bins
        return feature.id_like and automatic and feature.name not in chosen

    kept = [feature for feature in varying if not misleads(feature)] or varying
    dropped = [feature for feature in varying if misleads(feature) and kept is not varying]
    notes = [
        note.format(_listed(features))
        for features, note in [
            (constant, "Constant, so left out: {}."),
            (dropped, "ID-like, so left out: {}. Name a column in `columns` to search it anyway."),
            (
                [f for f in kept if f.id_like],
                "ID-like, with a new value in almost every row: {}.",
            ),
            (
                list(filter(_is_amount_as_text, varying)),
                "Numbers held as text, so not binned: {}. Cast such a column to floats.",
            ),
        ]
        if features
    ]
    return replace(problem, features=kept), notes


def _is_amount_as_text(feature: Feature) -> bool:
    """A few blank cells are enough to make pandas read a column of amounts as text."""
    source = feature.column.source
    if feature.codings[0].codes.levels <= MAX_NUMERIC_CATEGORIES or source.dtype != pl.String:
        return False
    labels = [label for label in source[:_LABELS_READ].to_list() if label]
    return 2 * sum(bool(_DECIMAL.fullmatch(label)) for label in labels) > len(labels)


def voice_doubts(problem: Problem, in_result: Sequence[Feature]) -> None:
    """Warns of too few rows, and of twins among the columns of the result."""
    if problem.rows < FEW_ROWS:
        warn(f"only {problem.rows} rows are in use, too few to tell a dependency from chance")
    alike: dict[object, list[Feature]] = defaultdict(list)
    for feature in in_result[:_TWINS_COMPARED]:
        codes = feature.codings[-1].codes
        key = _fingerprint(codes)
        twins = (f for f in alike[key] if same_but_for_labels(f.codings[-1].codes, codes))
        if not feature.id_like and (twin := next(twins, None)):
            warn(
                f"columns {twin.name!r} and {feature.name!r} split the rows alike, so their sets "
                "tie; exclude one of them"
            )
            return
        alike[key].append(feature)


def _fingerprint(codes: Codes) -> tuple[int, bytes]:
    """Which of the first rows agree with their neighbour, whatever their labels."""
    head = codes.array[:256]
    return codes.levels, (head[1:] == head[:-1]).tobytes()


def _listed(features: Sequence[Feature]) -> str:
    return listed([repr(feature.name) for feature in features])
