"""Which findings `apply` writes: those of safe kinds, and those that the caller accepts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import compress
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.options import real_number
from infosift._base.words import listed
from infosift._core import native
from infosift._doubts import warn_of
from infosift._exceptions import InputError
from infosift._prepare.loading import load
from infosift._present.marked_rows import Mark
from infosift._read import Data
from infosift._results.repairs import Repairs

Accepted: TypeAlias = str | Iterable[str] | Data
_Cell: TypeAlias = tuple[int, str]
# Some rows of a column, and what each is to hold.
_NewValues: TypeAlias = tuple[NDArray[np.intp], pl.Series]

KINDS = tuple(kind for kind, _ in native.finding_kinds())
SAFE_KINDS = tuple(kind for kind, is_safe in native.finding_kinds() if is_safe)
# What pandas reads from a CSV as a missing value, in lower case.
_PANDAS_NA = {"", "na", "n/a", "#n/a", "#n/a n/a", "#na", "<na>", "nan", "-nan", "null", "none"}


def chosen_repairs(
    cells: pl.DataFrame,
    repairs: Mapping[str, Repairs],
    ties: Mapping[_Cell, int],
    min_probability: float | None,
    accept: Accepted | None,
) -> dict[str, _NewValues]:
    """The cells to write, for each column that has any. Cells of one tie share a number."""
    kinds = cells["kind"].to_numpy()
    is_chosen = np.isin(kinds, SAFE_KINDS)
    if min_probability is not None:
        least = real_number("min_probability", min_probability, most=1)
        is_chosen = cells["probability"].to_numpy() >= least
    is_frame = isinstance(accept, Mapping | PathLike) or hasattr(type(accept), "columns")
    if accept is not None and not is_frame:
        is_chosen |= np.isin(kinds, _kinds(accept))
    # Changing both cells of a tie would break the rule again.
    chosen = compress(cells.iter_rows(), is_chosen & (kinds != "tie"))
    texts = {(row, name): new for row, name, _, new, *_ in chosen}
    found = {(mark.row, mark.column): mark for mark in map(Mark._make, cells.iter_rows())}
    if is_frame:
        texts |= _without_rivals(_reviewed(accept, found), found, ties)
    by_column: dict[str, dict[int, str]] = defaultdict(dict)
    for (row, name), text in texts.items():
        if text is not None:
            by_column[name][row] = text
    return {name: _typed(name, own, repairs[name], found) for name, own in by_column.items()}


def _kinds(accept: Any) -> list[str]:
    are_several = isinstance(accept, Iterable) and not isinstance(accept, str)
    kinds = list(accept) if are_several else [accept]
    for kind in kinds:
        if not isinstance(kind, str) or kind not in KINDS:
            raise InputError(
                f"accept takes a frame of findings or some of the kinds {', '.join(KINDS)}; "
                f"{kind!r} is neither"
            )
    return kinds


def _reviewed(frame: Any, found: Mapping[_Cell, Mark]) -> dict[_Cell, str | None]:
    """The text to write in each cell of a reviewed list, or None to leave it."""
    columns = load(frame, ("row", "column", "value", "suggestion"))
    if lacking := [name for name in ("row", "column") if name not in columns]:
        raise InputError(f"accept: the frame lacks {listed(lacking)}; take it from to_polars()")
    names = {name for _, name in found}
    texts: dict[_Cell, str | None] = {}
    for given in pl.DataFrame(columns).iter_rows(named=True):
        row, name = given["row"], given["column"]
        row = int(row) if isinstance(row, str) and row.isdecimal() else row
        if name not in names:
            name = next((one for one in sorted(names) if _reads_as(one, name)), name)
        if (row, name) not in found:
            raise InputError(
                f"accept: row {row!r} of column {name!r} is not among the findings; "
                "review the list that these errors gave"
            )
        row, _, value, text, *_ = found[row, name]
        if not _reads_as(value, given.get("value", value)):
            raise InputError(
                f"accept: row {row} of column {name!r} holds {value!r}, not {given['value']!r}; "
                "review the list that these errors gave, and edit only its suggestions"
            )
        if not _reads_as(text, edited := given.get("suggestion", text)):
            text = _edited_text(edited)
        if texts.setdefault((row, name), text) != text:
            raise InputError(f"accept: row {row} of column {name!r} has two suggestions; keep one")
    return texts


def _reads_as(text: str | None, given: object) -> bool:
    """Whether a cell of the list is this text, perhaps after a trip through a CSV file."""
    if given is None or given != given:
        return text is None or text.strip().lower() in _PANDAS_NA
    if text is None:
        return given == ""
    if isinstance(given, bool):
        return text.strip().lower() == str(given).lower()
    if isinstance(given, int | float):
        with suppress(ValueError):
            return type(given)(text) == given
    # The shell's CSV marks text that a spreadsheet would run.
    return str(given) in (text, f"'{text}")


def _edited_text(given: object) -> str | None:
    if given is None or given != given:
        return None
    # pandas holds whole numbers as floats if there is a gap among them.
    return str(int(given) if isinstance(given, float) and given.is_integer() else given)


def _without_rivals(
    texts: dict[_Cell, str | None],
    found: Mapping[_Cell, Mark],
    ties: Mapping[_Cell, int],
) -> dict[_Cell, str | None]:
    """Leaves out each tie of which both sides were accepted as they stood."""
    unedited = (cell for cell, text in texts.items() if text == found[cell].suggestion)
    tied = [cell for cell in unedited if cell in ties and texts[cell] is not None]
    sides = defaultdict(set)
    for cell in tied:
        sides[ties[cell]].add((cell[1], found[cell].value))
    undecided = {cell for cell in tied if len(sides[ties[cell]]) > 1}
    if undecided:
        warn_of("both_sides_accepted", cells=len(undecided))
    return {cell: text for cell, text in texts.items() if cell not in undecided}


def _typed(
    name: str, texts: Mapping[int, str], repairs: Repairs, found: Mapping[_Cell, Mark]
) -> _NewValues:
    """A suggestion keeps its exact value, and a reviewer's text is read in the same type."""
    positions = {row: at for at, row in enumerate(repairs.rows.tolist())}
    new, rows = repairs.new.clone(), sorted(texts)
    for row, text in texts.items():
        if row not in positions or text != found[row, name].suggestion:
            positions[row] = len(new)
            new.append(_parsed(text, new.dtype, (row, name)))
    return np.array(rows, np.intp), new[[positions[row] for row in rows]]


def _parsed(text: str, dtype: pl.DataType, cell: _Cell) -> pl.Series:
    value = pl.Series([text or None], dtype=pl.String)
    with suppress(pl.exceptions.PolarsError):
        if dtype == pl.Boolean and text:
            return value.str.to_lowercase().replace_strict({"true": True, "false": False})
        if isinstance(dtype, pl.Datetime) and text:
            return value.str.to_datetime(time_unit=dtype.time_unit, time_zone=dtype.time_zone)
        if dtype == pl.Date:
            return value.str.to_date("%Y-%m-%d")
        if dtype == pl.Time:
            return value.str.to_time()
        if dtype != pl.Duration or not text:
            return value.cast(dtype)
    raise InputError(
        f"accept: the suggestion {text!r} for row {cell[0]} of column {cell[1]!r} "
        f"cannot be read as {dtype}"
    )
