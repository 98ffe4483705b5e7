"""Finds the table in a grid of text: its header, and the rows and columns that are not data.

Rows count from 1, as in a spreadsheet.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise, zip_longest
from typing import TypeAlias

import polars as pl

from infosift._base.words import listed
from infosift._errors import InputError
from infosift._read.options import Reading, remedy
from infosift._read.text.marks import ALL_MARKS

Row: TypeAlias = Sequence[str]

TOP_ROWS = 200
_PREAMBLE_ROWS = 30
_FOOTER_ROWS = 10
_FIGURE = re.compile(r"[-+−(]?[$€£]?[-.,]?\d[-\d.,:/ \xa0\u202f]*([eE][-+]?\d+)?[%)]?")
_LINE = re.compile(r":?-{3}[-+:]*")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


@dataclass(frozen=True)
class Body:
    """Columns of text by name, and the file's own number for each of their rows.

    The Series bear no user's name, since Polars takes one such as "^a$" for a pattern.
    """

    columns: dict[str, pl.Series]
    row_numbers: pl.Series


def find_header(top: Sequence[Row], reading: Reading) -> int:
    """The number of the row that holds the names, or 0."""
    rows = [[cell.strip() for cell in row] for row in top]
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
    return row[0].startswith("# ")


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


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    return not any(map(_is_figure, row)) and _heads_figures(row, below)


def _is_preamble(row: Row, below: Sequence[Row], fullest: int) -> bool:
    """Whether the row is a title, a detail of the export, or names of groups of columns."""
    if _is_comment(row):
        rest = [later for later in below if _filled(later) and not _is_comment(later)]
        if rest and _is_header(rest[0], rest[1:]):
            return True
    under_an_index = not row[0] and all(row[1:]) and len(row) == fullest
    if 2 * _filled(row) <= fullest and not under_an_index:
        # A header may leave columns unnamed, but then no other header follows it.
        return _filled(row) == 1 or not _is_header(row, below) or _header_follows(row, below)
    return _header_follows(row, below)


def _header_follows(row: Row, below: Sequence[Row]) -> bool:
    """Whether a header comes next with more names, or after an empty row with no fewer."""
    names = len(set(row) - {""})
    for index, later in enumerate(below[:_PREAMBLE_ROWS]):
        after_gap = index > 0 and not _filled(below[index - 1])
        has_more = len(set(later) - {""}) + after_gap > names
        if has_more and (after_gap or _filled(later) > names):
            if _is_header(later, below[index + 1 :]):
                return later != row
            if not after_gap:
                return False
    return False


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    figures = [cell for cell in row if _is_figure(cell)]
    if not figures or _heads_figures(row, below):
        return False
    counts_up = all(map(str.isdecimal, figures)) and all(
        int(later) == int(earlier) + 1 for earlier, later in pairwise(figures)
    )
    return not (counts_up and len(figures) > 1)


def body_of(grid: pl.DataFrame, header: Row, header_row: int, reading: Reading) -> Body:
    """The data in the grid, which starts under the header."""
    numbers = pl.int_range(header_row + 1, header_row + 1 + grid.height, eager=True)

    def leave_out(rows: pl.Series, what: str | None = None) -> None:
        nonlocal grid, numbers
        if not rows.any():
            return
        if what is not None:
            places = listed([f"{number:,}" for number in numbers.filter(rows)])
            reading.doubts.append(
                f"left out row {places} as {what}; {remedy('all_rows')} to keep every row"
            )
        grid, numbers = grid.filter(~rows), numbers.filter(~rows)

    leave_out(_rows_equal_to(grid, [""] * grid.width))
    if not reading.options.all_rows and grid.height:
        if header and _is_ruled(grid):
            leave_out(numbers == numbers[0], "a line under the header")
        if _heads_figures(header, _cells(grid.head(_PREAMBLE_ROWS))):
            leave_out(_rows_equal_to(grid, header), "the header again")
        if header and _has_units(grid):
            leave_out(numbers == numbers[0], "units")
        if footer := _footer_rows(grid, numbers):
            leave_out(numbers >= numbers[-footer], "totals or notes")
    return Body(_named(grid, header, reading), numbers)


def _equal_to(cells: pl.Series, text: str) -> pl.Series:
    return (cells.str.strip_chars() == text).fill_null(text == "")


def _rows_equal_to(grid: pl.DataFrame, row: Row) -> pl.Series:
    equal = pl.repeat(True, grid.height, eager=True)
    for column, text in zip(grid, row, strict=True):
        equal &= _equal_to(column, text.strip())
        if not equal.any():
            break
    return equal


def _is_ruled(grid: pl.DataFrame) -> bool:
    """Whether the first row is a line of dashes, as Markdown and SQL shells draw."""
    (first,) = _cells(grid.head(1))
    return all(_LINE.fullmatch(cell) for cell in first if cell)


def _cells(grid: pl.DataFrame) -> list[list[str]]:
    return [[(cell or "").strip() for cell in row] for row in grid.rows()]


def _has_units(grid: pl.DataFrame) -> bool:
    """Whether the first row has only words over the figures, and nothing found further down."""
    first, *below = _cells(grid.head(TOP_ROWS)) or [[]]
    if any(map(_is_figure, first)):
        return False
    figures = _figure_columns(below)
    words = [i for i, cell in enumerate(first) if cell not in ALL_MARKS]
    words = words or [i for i, cell in enumerate(first) if cell == "-"]
    over_figures = sum(i in figures for i in words)
    return (
        over_figures > 0
        and (over_figures > 1 or len(words) == 1)
        and grid.width > 1
        and all(row[i] != first[i] for row in below for i in words)
    )


def _footer_rows(grid: pl.DataFrame, numbers: pl.Series) -> int:
    """How many last rows are a total, or notes set off from the table."""
    rows, places = _cells(grid.tail(_FOOTER_ROWS)), numbers.tail(_FOOTER_ROWS).to_list()
    footer = 0
    for index in range(len(rows) - 1, 0, -1):
        row = rows[index]
        column, label = next(((i, cell) for i, cell in enumerate(row) if cell), (0, ""))
        is_total = _TOTAL.fullmatch(label) and any(map(_is_figure, row))
        if is_total and (grid.to_series(column).str.strip_chars() == label).sum() == 1:
            return len(rows) - index
        if _filled(row) > 1 or _is_figure(label) or grid.width == 1:
            break
        if places[index] > places[index - 1] + 1 or label == "```":
            footer = len(rows) - index
    return footer


def _named(grid: pl.DataFrame, header: Row, reading: Reading) -> dict[str, pl.Series]:
    names = [unicodedata.normalize("NFC", name.strip()).replace("\xa0", " ") for name in header]
    taken = set(names)
    suffixes: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
    columns: dict[str, pl.Series] = {}
    for name, column in zip_longest(names, grid, fillvalue=""):
        assert isinstance(column, pl.Series)
        if not name and _equal_to(column, "").all():
            continue
        unique = str(name)
        if not name or name in columns:
            unique = stem = str(name) or f"x{len(columns)}"
            while unique in taken:
                unique = f"{stem}_{next(suffixes[stem])}"
            taken.add(unique)
            if name:
                reading.doubts.append(f"a second column is named {name!r}; it is now {unique!r}")
        columns[unique] = column
    return columns
