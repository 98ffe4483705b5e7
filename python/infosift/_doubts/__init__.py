"""Reasons to doubt a result. Every warning of the package is worded and raised here."""

import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any

from infosift._doubts.wording import worded
from infosift._exceptions import InfosiftWarning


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
        _warn(doubt.message)
    return doubts


def raise_new_kinds(found: Iterable[Mapping[str, Any]], known: dict[str, Doubt]) -> None:
    """For a series of tests, in which one warning of each kind says enough."""
    for doubt in doubts_of(one for one in found if one["kind"] not in known):
        if known.setdefault(doubt.kind, doubt) is doubt:
            _warn(doubt.message)


def warn_of(kind: str, **fields: object) -> None:
    """For a doubt that has no result to stand on, such as one of reading or of writing."""
    _warn(worded({"kind": kind, **fields}))


def warn_of_idle_options(setting: str, **are_given: bool) -> None:
    for option in filter(are_given.get, are_given):
        warn_of("idle_option", option=option, setting=setting)


def _warn(message: str) -> None:
    """At the caller's own line, however deep in the package the doubt arose."""
    frame: FrameType | None = sys._getframe()
    depth = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("infosift."):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, InfosiftWarning, stacklevel=depth)
