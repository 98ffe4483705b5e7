"""Finds the table in a grid of text: its header, and the rows and columns that are not data.

Rows count from 1, as in a spreadsheet.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile, zip_longest
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.words import listed
from infosift._errors import InputError
from infosift._read.options import Reading
from infosift._read.text.cells import ALL_MARKS

Row: TypeAlias = Sequence[str]

TOP_ROWS = 200
_PREAMBLE_ROWS = 30
_FOOTER_ROWS = 10
# The layout of a wide table shows in its first columns.
_FIRST_COLUMNS = 200
_FIGURE = re.compile(r"[-+−(]?[$€£]?[-.,]?\d[-\d.,:/ \xa0\u202f]*([eE][-+]?\d+)?[%)]?")
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d){0,2}|\d\d?[-/.]\d\d?[-/.](19|20)?\d\d")
_LINE = re.compile(r":?-{3}[-+:]*")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


def find_header(top: Sequence[Row], reading: Reading) -> int:
    """The number of the row that holds the names, or 0."""
    rows = [[cell.strip() for cell in row[:_FIRST_COLUMNS]] for row in top]
    used = [index for index, row in enumerate(rows) if _filled(row)]
    if not used:
        raise InputError("it is empty")
    given = reading.options.header_row
    if given is not None:
        if given > len(rows) or (given and not _filled(rows[given - 1])):
            raise InputError(f"header_row is {given}, but that row is empty")
        return given
    fullest = max((_filled(rows[i]) for i in used if not _is_comment(rows[i])), default=1)
    index = next((i for i in used if not _is_preamble(rows[i], rows[i + 1 :], fullest)), used[0])
    if _is_data(rows[index], rows[index + 1 :]):
        if index != used[0]:
            return used[0] + 1
        reading.guesses["header_row"] = 0
        return 0
    if index != used[0]:
        reading.guesses["header_row"] = index + 1
    return index + 1


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_comment(row: Row) -> bool:
    return row[0].partition(" ")[0] == "#"


def _is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def _figure_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that mostly hold numbers or dates."""
    columns = zip_longest(*rows[:_PREAMBLE_ROWS], fillvalue="")
    present = ([cell for cell in column if cell not in ALL_MARKS] for column in columns)
    return [i for i, cells in enumerate(present) if 2 * sum(map(_is_figure, cells)) > len(cells)]


def _heads_figures(row: Row, below: Sequence[Row]) -> bool:
    words = {i for i, cell in enumerate(row) if cell not in ALL_MARKS and not _is_figure(cell)}
    return not words.isdisjoint(_figure_columns(below))


def is_header(row: Row, below: Sequence[Row]) -> bool:
    if any(map(_is_figure, row)):
        return _names_periods(row, below)
    return _heads_figures(row, below)


def _names_periods(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row's figures are years or dates, over other kinds of value."""
    at = [i for i, cell in enumerate(row) if _is_figure(cell)]
    under = [cell for later in below[:_PREAMBLE_ROWS] for cell in later[at[0] : at[-1] + 1]]
    are_periods = all(_PERIOD.fullmatch(row[i]) for i in at)
    return (
        are_periods
        and _filled(row) > 1
        and 2 * sum(map(bool, map(_PERIOD.fullmatch, under))) < _filled(under)
    )


def _is_preamble(row: Row, below: Sequence[Row], fullest: int) -> bool:
    """Whether the row is a title, a detail of the export, or names of groups of columns."""
    if _is_comment(row):
        rest = [later for later in below if _filled(later) and not _is_comment(later)]
        if rest and is_header(rest[0], rest[1:]):
            return True
    under_an_index = not row[0] and all(row[1:]) and len(row) == fullest
    if 2 * _filled(row) <= fullest and not under_an_index:
        # A header may leave columns unnamed, but then no other header follows it.
        return _filled(row) == 1 or not is_header(row, below) or _header_follows(row, below)
    return _header_follows(row, below)


def _header_follows(row: Row, below: Sequence[Row]) -> bool:
    """Whether a header comes next with more names, or after an empty row with no fewer."""
    names = len(set(row) - {""})
    for index, later in enumerate(below[:_PREAMBLE_ROWS]):
        after_gap = index > 0 and not _filled(below[index - 1])
        has_more = len(set(later) - {""}) + after_gap > names
        if has_more and (after_gap or _filled(later) > names):
            if is_header(later, below[index + 1 :]):
                return later != row
            if not after_gap:
                return False
    return False


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    figures = [cell for cell in row if _is_figure(cell)]
    if not figures or _heads_figures(row, below) or _names_periods(row, below):
        return False
    steps = set(np.diff(list(map(float, figures)))) if all(map(str.isdecimal, figures)) else set()
    return steps != {1} and (len(figures) < 5 or len(steps) != 1 or steps == {0})


def body_of(grid: pl.DataFrame, above: list[list[str]], reading: Reading) -> dict[str, pl.Series]:
    """The data in the grid, by name. `above` holds the rows before it, the header last."""
    header = [cell.strip() for cell in above[-1]] if above else []
    grid = grid[:, grid.width - len(header) :] if 0 < len(header) < grid.width else grid
    kept, first = np.arange(grid.height), len(above) + 1

    def cells(rows: NDArray[Any]) -> list[list[str]]:
        return [
            [(cell or "").strip() for cell in row] for row in grid[rows, :_FIRST_COLUMNS].rows()
        ]

    def leave_out(rows: NDArray[Any], what: str) -> None:
        nonlocal kept
        if len(rows):
            what = f"left out row {listed([f'{first + row:,}' for row in rows])} as {what}"
            reading.doubt(what, "give all_rows to keep every row")
            kept = np.setdiff1d(kept, rows, assume_unique=True)

    kept = np.delete(kept, _rows_equal_to(grid, [""] * grid.width))
    if not reading.options.all_rows and header and len(kept):
        top = cells(kept[:TOP_ROWS])
        count, what = _more_headers(top)
        leave_out(kept[:count], what)
        if _heads_figures(header, top):
            leave_out(_rows_equal_to(grid, header), "the header again")
    if not reading.options.all_rows:
        last = kept[-_FOOTER_ROWS:]
        leave_out(last[_footer_start(grid, cells(last), last) :], "totals or notes")
    reading.row_numbers = first + kept
    return _named(grid[kept] if len(kept) < grid.height else grid, header, reading)


def _rows_equal_to(grid: pl.DataFrame, row: Row) -> NDArray[Any]:
    at = np.arange(grid.height)
    for column, text in zip(grid[:, :10], row, strict=False):
        cells = column if len(at) == grid.height else column.gather(at)
        at = at[(cells.str.strip_chars() == text).fill_null(not text).to_numpy()]
    found = grid[at].iter_rows() if len(at) else ()
    return at[[[(cell or "").strip() for cell in cells] == row for cells in found]]


def _more_headers(top: list[list[str]]) -> tuple[int, str]:
    """How many rows under the header belong to it, and as what."""
    if all(_LINE.fullmatch(cell) for cell in top[0] if cell) and any(top[0]):
        return 1, "a line under the header"
    for count, row in enumerate(top[:3], 1):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return count, "a survey's questions and ids"
    count = sum(
        1
        for _ in takewhile(
            bool, (_are_units(top[at], top[at + 1 :]) for at in range(min(3, len(top))))
        )
    )
    return count, "units or descriptions"


def _are_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has only words over the figures, and nothing found further down."""
    words = [i for i, cell in enumerate(row) if cell not in ALL_MARKS]
    words = words or [i for i, cell in enumerate(row) if cell == "-"]
    over_figures = len(set(words).intersection(_figure_columns(below)))
    is_new = all(later[i] != row[i] for later in below for i in words)
    is_wordy = over_figures > 1 or over_figures == len(words) == 1
    return is_wordy and is_new and len(row) > 1 and not any(map(_is_figure, row))


def _footer_start(grid: pl.DataFrame, rows: Sequence[Row], places: NDArray[Any]) -> int:
    """Which of the last rows is the first of a total, or of notes set off from the table."""
    start = len(rows)
    for index, row in reversed(list(enumerate(rows))[1:]):
        column, label = next(((i, cell) for i, cell in enumerate(row) if cell), (0, ""))
        is_total = _TOTAL.fullmatch(label) and any(map(_is_figure, row))
        if is_total and (grid.to_series(column).str.strip_chars() == label).sum() == 1:
            return index
        if _filled(row) > 1 or _is_figure(label) or grid.width == 1:
            break
        if places[index] > places[index - 1] + 1 or label == "```":
            start = index
    return start


def _named(grid: pl.DataFrame, header: Row, reading: Reading) -> dict[str, pl.Series]:
    """The Series bear no user's name, since Polars takes one such as "^a$" for a pattern."""
    names = [unicodedata.normalize("NFC", name).replace("\xa0", " ") for name in header]
    taken, suffixes = set(names), Counter[str]()
    columns: dict[str, pl.Series] = {}
    for name, column in zip(names or [""] * grid.width, grid, strict=True):
        if not name and not any(cell and cell.strip() for cell in column):
            continue
        unique = stem = name or f"x{len(columns)}"
        while unique in taken and (not name or name in columns):
            suffixes[stem] += 1
            unique = f"{stem}_{suffixes[stem] + 1}"
        if name and name != unique:
            reading.doubt(f"a second column named {name!r} is now {unique!r}", "rename one")
        taken.add(unique)
        columns[unique] = column
    return columns
