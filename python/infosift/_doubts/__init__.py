"""Reasons to doubt a result: the core finds them, and here they are worded and raised."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from infosift._doubts.wording import worded
from infosift._exceptions import warn


@dataclass(frozen=True)
class Doubt:
    """A reason to doubt a result. Each of a result's `doubts` is also an `InfosiftWarning`.

    Examples:
        >>> import infosift
        >>> import warnings
        >>> with warnings.catch_warnings(action="ignore"):
        ...     kept = infosift.select({"a": [0, 1] * 6, "y": [0, 1] * 6}, "y")
        >>> kept.doubts[0].kind
        'few_rows'
    """

    kind: str
    """A short fixed word, for programs to tell doubts apart."""
    columns: tuple[str, ...]
    """Those that it is about, if any."""
    message: str
    """The cause and the remedy, for people."""


def doubts_of(found: Iterable[Mapping[str, Any]]) -> tuple[Doubt, ...]:
    """Each comes as the fields of one of the core's `Doubt`s. Repeats are left out."""

    def doubt(fields: Mapping[str, Any]) -> Doubt:
        columns = (fields["column"],) if "column" in fields else fields.get("columns", ())
        return Doubt(fields["kind"], tuple(columns), worded(fields))

    return tuple(dict.fromkeys(map(doubt, found)))


def raised(found: Iterable[Mapping[str, Any]]) -> tuple[Doubt, ...]:
    """As `doubts_of`, with a warning for each."""
    doubts = doubts_of(found)
    for doubt in doubts:
        warn(doubt.message)
    return doubts


def raise_new_kinds(found: Iterable[Mapping[str, Any]], known: dict[str, Doubt]) -> None:
    """For a series of tests, in which one warning of each kind says enough."""
    for doubt in doubts_of(one for one in found if one["kind"] not in known):
        if known.setdefault(doubt.kind, doubt) is doubt:
            warn(doubt.message)
