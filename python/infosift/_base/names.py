"""Checks the column names that users pass."""

import difflib
from collections.abc import Container, Iterable, Sequence, Sized
from typing import TypeAlias

from infosift._base.words import quoted
from infosift._exceptions import InputError

Names: TypeAlias = str | Iterable[str] | None

_NAMES_LISTED = 12


def resolve(names: Names, known: Sequence[str], option: str) -> tuple[str, ...]:
    """One name or several as a tuple without repeats, each a column of the table."""
    if names is None or isinstance(names, str):
        names = () if names is None else (names,)
    if not isinstance(names, Iterable):
        raise InputError(f"{option} takes a column name or a list of names, not {names!r}")
    wanted = list(names)
    columns = set(known) if wanted else set()
    for name in wanted:
        if not isinstance(name, str):
            aside = _if_values(names, known)
            raise InputError(f"{option} takes column names as text, not {name!r}{aside}")
        if name not in columns:
            aside, hint = _if_values(names, known), _hint(name, known)
            raise InputError(f"{option}: there is no column {name!r}{aside}. {hint}")
    return tuple(dict.fromkeys(map(str, wanted)))


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _if_values(names: Names, known: Sequence[str]) -> str:
    """Scikit-learn's habit is to pass the target's values."""
    is_column = isinstance(names, Sized) and hasattr(names, "dtype") and len(names) > len(known)
    return " (pass a column's name, not its values)" if is_column else ""


def _hint(name: str, known: Sequence[str]) -> str:
    if {part.strip() for part in name.split(",")} <= set(known) and "," in name:
        return "Give the names one by one, not joined by commas."
    by_folded = {column.strip().casefold(): column for column in known}
    nearest = difflib.get_close_matches(name.strip().casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"The columns are {quoted(known, most=_NAMES_LISTED)}."
