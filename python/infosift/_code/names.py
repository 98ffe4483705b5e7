"""Checks the column names that users pass."""

import difflib
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from infosift._errors import InputError

Names: TypeAlias = str | Iterable[str]

_NAMES_LISTED = 12


def resolve(names: Names, known: Sequence[str], option: str) -> tuple[str, ...]:
    """One name or several as a tuple without repeats, each a column of the table."""
    if isinstance(names, str):
        names = (names,)
    if not isinstance(names, Iterable):
        raise InputError(f"{option} takes a column name or a list of names, not {names!r}")
    wanted = list(names)
    columns = set(known) if wanted else set()
    for name in wanted:
        if not isinstance(name, str):
            raise InputError(f"{option} takes column names as text, not {name!r}")
        if name not in columns:
            raise InputError(f"{option}: there is no column {name!r}. {_hint(name, known)}")
    return tuple(dict.fromkeys(map(str, wanted)))


def _hint(name: str, known: Sequence[str]) -> str:
    by_folded = {column.strip().casefold(): column for column in known}
    nearest = difflib.get_close_matches(name.strip().casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    more = f" and {len(known) - _NAMES_LISTED:,} more" if len(known) > _NAMES_LISTED else ""
    return f"The columns are {', '.join(map(repr, known[:_NAMES_LISTED]))}{more}."
