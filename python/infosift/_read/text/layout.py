"""Finds the table in a grid of text: its header, and the rows and columns that are not data."""

import re
import unicodedata
from collections import Counter
from itertools import zip_longest
from statistics import median_low
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from infosift._base.words import listed
from infosift._exceptions import InputError
from infosift._read.options import ALL_MARKS, Reading

Row: TypeAlias = list[str]

TOP_ROWS, _TOP_COLUMNS, _PREAMBLE_ROWS, _FOOTER_ROWS = 200, 200, 30, 10
_MISSING, _WORD, _PERIOD, _FIGURE = range(4)  # The kinds of cell
_A_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d){0,2}|\d\d?[-/.]\d\d?[-/.](19|20)?\d\d")
_A_FIGURE = re.compile(r"[-+−(]?[$€£]?[-.,]?\d[-\d.,:/ \xa0\u202f]*([eE][-+]?\d+)?[%)]?")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)
_ONE_ANSWER = {"Response", "Open-Ended Response"}  # SurveyMonkey's, under a simple question


def find_header(top: list[Row], reading: Reading) -> int:
    """The number of the row that holds the names, counting from 1; or 0."""
    rows, given = list(map(_stripped, top)), reading.options.header_row
    used = [at for at, row in enumerate(rows) if any(row)]
    if not used:
        raise InputError("it is empty")
    if given and given - 1 not in used:
        raise InputError(f"header_row is {given}, but that row is empty")
    if given is not None:
        return given
    rows = [row[:_TOP_COLUMNS] if _filled(row) > _TOP_COLUMNS else row for row in rows]
    fullest = max((_filled(row) for row in rows if not _is_comment(row)), default=1)
    at = next((i for i in used if not _is_preamble(rows[i], rows[i + 1 :], fullest)), used[0])
    row, below = rows[at], rows[at + 1 :]
    figures = [cell for cell in row if _kind(cell) > _WORD]
    may_be_data = figures and not (_heads(row, below) or is_header(row, below))
    # Figures that count up are names, such as the numbers of columns or wavelengths.
    steps = set(np.diff([float(cell) if cell.isdecimal() else np.nan for cell in figures]))
    if may_be_data and not (steps == {1} or (figures[4:] and len(steps) == 1 and min(steps) > 0)):
        at = -1 if at == used[0] else used[0]
    elif _hold_a_table(rows[:at], below):
        what = f"there seems to be one table above row {at + 1} and another from there on"
        raise InputError(f"{what}; save each by itself, or give header_row")
    if at != used[0] or (may_be_data and len(figures) < 3):
        reading.guesses["header_row"] = at + 1
    return at + 1


def _stripped(cells: Any) -> Row:
    return [(cell or "").strip() for cell in cells]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_comment(row: Row) -> bool:
    return not any(row) or row[0].partition(" ")[0] == "#"


def _kind(cell: str) -> int:
    if not _A_FIGURE.fullmatch(cell):
        return _MISSING if cell in ALL_MARKS else _WORD
    return _PERIOD if _A_PERIOD.fullmatch(cell) else _FIGURE


def _heads(row: Row, below: list[Row], kind: int = _WORD) -> int:
    """How many cells of this kind stand over a column that is mostly of another."""
    columns = zip(row, zip_longest(*below[:_PREAMBLE_ROWS], fillvalue=""), strict=False)
    under = (column for cell, column in columns if _kind(cell) == kind)
    return sum(median_low([*filter(None, map(_kind, cells))] or [kind]) != kind for cells in under)


def is_header(row: Row, below: list[Row]) -> bool:
    """Whether the row has words over figures, or years or dates over other values."""
    kinds = Counter(map(_kind, row))
    if kinds[_PERIOD] and not kinds[_FIGURE]:
        return _filled(row) > 1 and 2 * _heads(row, below, _PERIOD) > kinds[_PERIOD]
    return not kinds[_FIGURE] and _heads(row, below) > 0


def _is_preamble(row: Row, below: list[Row], fullest: int) -> bool:
    """Whether the row is a title, a detail of the export, or names of groups of columns."""
    if _is_continued(row, below):
        return False
    rest = [later for later in below if not _is_comment(later)]
    is_prose = _is_comment(row) or all(len(later) < _filled(row) for later in rest)
    if is_prose and rest and is_header(rest[0], rest[1:]):
        return True
    under_an_index = not row[0] and all(row[1:]) and len(row) == fullest
    is_short = 2 * _filled(row) <= fullest and not under_an_index
    if is_short and (_filled(row) == 1 or not is_header(row, below)):
        return True
    # Otherwise a header must come next with more names, or after an empty row with no fewer.
    names = len(set(row) - {""})
    for at, later in enumerate(below[:_PREAMBLE_ROWS]):
        after_gap = at > 0 and not any(below[at - 1])
        is_fuller = len(set(later) - {""}) + after_gap > names
        if is_fuller and ((heads := is_header(later, below[at + 1 :])) or not after_gap):
            return heads and later != row
    return False


def _hold_a_table(above: list[Row], below: list[Row]) -> bool:
    """Titles and export details are few, or else pairs of a name and a value of any kind."""
    rows = [row for row in above if _filled(row) > 1 and not _is_comment(row)]
    are_data = len(rows) > len(below) or all(max(map(_kind, row)) > _WORD for row in rows[1:])
    return sum(_filled(row) > 2 for row in rows) > 3 or (len(rows) > 10 and are_data)


def _is_continued(names: Row, below: list[Row]) -> bool:
    """Whether the next row completes the names, as a survey's choices do its questions."""
    if len(below) < 2 or _filled(names) < 2 or not any(below[0]):
        return False
    parts, *rest = filter(any, below)
    marks = [cell for cell in parts if cell in _ONE_ANSWER and all(cell not in r for r in rest)]
    is_split = marks or any(part and not name for name, part in zip(names, parts, strict=False))
    has_key = names[0] and not parts[0] and (all(row[0] for row in rest) or _heads(parts, rest))
    unsplit = (part for at, part in enumerate(parts) if all(names[at : at + 2]))
    return bool(marks[1:] or (is_split and has_key)) and _FIGURE not in map(_kind, unsplit)


def body_of(grid: pl.DataFrame, above: list[Row], reading: Reading) -> dict[str, pl.Series]:
    """The data in the grid, by name. `above` holds the rows before it, the header last."""
    header, first = _stripped(above[-1] if above else []), len(above) + 1
    grid = grid[:, -len(header) :] if 0 < len(header) < grid.width else grid
    kept = np.delete(np.arange(grid.height), _empty_rows(grid))
    if len(kept) and not reading.options.all_rows:
        ends = kept[:TOP_ROWS], kept[-_FOOTER_ROWS:]
        top, bottom = ([*map(_stripped, grid[:, :_TOP_COLUMNS][at].rows())] for at in ends)
        count, kind = _more_headers(top) if header else (0, "")
        copies, alike = _rows_like(header, grid, top)
        if len(alike):
            reading.doubt(f"row {first + alike[0]:,} looks like the header", "if it is, remove it")
        if _is_continued(header, top):
            count, kind = 1, "the second row of the header"
            for at, group in enumerate(pl.Series(header).replace("", None).forward_fill()):
                if (part := (grid[int(kept[0]), at] or "").strip()) and part not in _ONE_ANSWER:
                    header[at] = f"{group} - {part}" if group else part
        notes = ends[1][_footer_start(grid, bottom, ends[1]) :]
        left_out = {kind: kept[:count], "the header again": copies, "totals or notes": notes}
        for what, rows in left_out.items():
            if places := listed([f"{first + row:,}" for row in rows]):
                reading.doubt(f"left out row {places} as {what}", "give all_rows to keep all")
                kept = kept[~np.isin(kept, rows)]
    reading.row_numbers = first + kept
    return _named(grid[kept] if len(kept) < grid.height else grid, header, reading)


def _holds(column: pl.Series, text: str) -> Any:
    return column.str.contains(rf"(?i)^\s*{pl.escape_regex(text)}\s*$").fill_null(not text)


def _empty_rows(grid: pl.DataFrame) -> Any:
    at = np.arange(grid.height)
    for column in grid[:, :10]:
        at = at[_holds(column[at] if len(at) < grid.height else column, "").to_numpy()]
    return at[[not any(_stripped(cells)) for cells in grid[at].iter_rows()]] if len(at) else at


def _rows_like(header: Row, grid: pl.DataFrame, top: list[Row]) -> tuple[Any, Any]:
    """The rows that repeat most names: those with a name among figures, and the others."""
    names = {at: name for at, name in enumerate(header[:10]) if name and _kind(name) != _FIGURE}
    rows = np.flatnonzero(sum(_holds(grid[:, at], names[at]).to_numpy() for at in list(names)[:2]))
    same = {at: _holds(grid[:, at][rows], name).to_numpy() for at, name in names.items()}
    heads = [at for at in names if _heads([names[at]], [r[at:] for r in top], _kind(names[at]))]
    is_like = sum(same.values(), np.zeros(len(rows))) >= max(len(names) / 2, min(2, grid.width))
    is_copy = is_like & np.any([same[at] for at in heads], axis=0)
    return rows[is_copy], rows[is_like & ~is_copy]


def _more_headers(top: list[Row]) -> tuple[int, str]:
    """How many rows under the header belong to it, and as what."""
    if any(top[0]) and all(re.fullmatch("(:?-{3}[-+:]*)?", cell) for cell in top[0]):
        return 1, "a line under the header"
    for count, row in enumerate(top[:3], 1):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return count, "a survey's questions and ids"
    for count, row in enumerate(top[:4]):
        # Units are words over figures, and are not found further down.
        names = [cell.replace("-", "unit") for cell in row] if set(row) <= ALL_MARKS else row
        words = [at for at, cell in enumerate(names) if _kind(cell) == _WORD]
        over, below = _heads(names, top[count + 1 :]), top[count + 1 :]
        is_new = all(later[at] != row[at] for later in below for at in words)
        is_wordy = (over > 1 or over == len(words) == 1) and max(map(_kind, row)) <= _WORD
        if not (is_new and is_wordy and row[1:]):
            return count, "units or descriptions"
    return 0, ""


def _footer_start(grid: pl.DataFrame, rows: list[Row], places: Any) -> int:
    """Which of the last rows is the first of a total, or of notes set off from the table."""
    start = len(rows)
    for at in reversed(range(1, len(rows))):
        column, label = next(((i, cell) for i, cell in enumerate(rows[at]) if cell), (0, ""))
        is_total = _TOTAL.fullmatch(label) and max(map(_kind, rows[at])) > _WORD
        if is_total and (grid[:, column].str.strip_chars() == label).sum() == 1:
            return at
        if _filled(rows[at]) != 1 or _kind(label) > _WORD or grid.width == 1:
            break
        if places[at] > places[at - 1] + 1 or label.startswith(("```", "# ")):
            start = at
    return start


def _named(grid: pl.DataFrame, header: Row, reading: Reading) -> dict[str, pl.Series]:
    """The Series bear no user's name, since Polars takes one such as "^a$" for a pattern."""
    names = [unicodedata.normalize("NFC", name).replace("\xa0", " ") for name in header]
    taken, repeats, columns = set(names), Counter[str](), dict[str, pl.Series]()
    for name, column in zip(names or [""] * grid.width, grid, strict=True):
        if name or any(cell and cell.strip() for cell in column):
            unique = stem = name or f"x{len(columns)}"
            while unique in columns or (unique != name and unique in taken):
                repeats[stem] += 1
                unique = f"{stem}_{repeats[stem] + 1}"
            if name and name != unique:
                reading.doubt(f"a second column named {name!r} is now {unique!r}", "rename one")
            columns[unique], reading.fields[unique] = column, column.name
    return columns
