"""The list that `infosift errors` printed, as it comes back from a reviewer's spreadsheet."""

import json
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl

from infosift._exceptions import InputError
from infosift._prepare.loading import load, opened
from infosift._read.files import File
from infosift._read.options import ReadOptions
from infosift._read.text.dates import parse_moments
from infosift._results.errors import CELL_TYPES

_FIELDS = ("row", "column", "value", "suggestion")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)
# What a spreadsheet may make of text with digits in it: a number, a time or a date.
_FIGURE = re.compile(r"(?=.*\d)[\d\W]*([^\d\W]{2,4}\b[\d\W]*)?")
_SPREADSHEET_DIGITS, _SHOWN_DIGITS = 15, 9


def read_reviewed(path: Path) -> list[dict[str, Any]]:
    content = path.read_bytes()
    if re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[\[{]", content):
        try:
            document = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: the JSON is damaged: {error}") from None
        lines = document.get("cells") if isinstance(document, dict) else document
    else:
        options = ReadOptions(missing=(), all_rows=True)
        table = opened(File(path, options), dict.fromkeys(CELL_TYPES, frozenset()))
        is_list = {"row", "column"} <= set(table.names)
        lines = pl.DataFrame(load(table, _FIELDS)).to_dicts() if is_list else None
    if not isinstance(lines, list) or not all(map(_names_a_cell, lines)):
        raise InputError(
            f"{path}: each line needs its row and column; "
            "give what `infosift errors --format csv` printed, with its header"
        )
    return lines


def _names_a_cell(line: object) -> bool:
    return isinstance(line, dict) and all(
        isinstance(line.get(field), str | int | float) for field in ("row", "column")
    )


def as_accepted(lines: list[dict[str, Any]], cells: pl.DataFrame) -> pl.DataFrame:
    """The lines for `accept=`, with what a spreadsheet rewrote put back as it was listed."""
    listed = {(row, name): texts for row, name, *texts in cells[list(_FIELDS)].iter_rows()}
    names = list(dict.fromkeys(name for _, name in listed))
    accepted = []
    for line in lines:
        row, name = line["row"], str(line["column"])
        row = int(row) if isinstance(row, str) and row.isdecimal() else row
        if name not in names:
            name = next((one for one in names if _is_rewritten(one, name)), name)
        where = f"--accept-file: row {row} of column {name!r}"
        if (row, name) not in listed:
            raise InputError(f"{where} is not among the findings; give the flags that listed it")
        value, suggestion = listed[row, name]
        old, new = _text(line.get("value", value)), _text(line.get("suggestion", suggestion))
        if not (_is_rewritten(value, old) or _may_be_rewritten(value, old)):
            raise InputError(f"{where} holds {value!r}, not {old!r}; review this file's own list")
        if _is_rewritten(suggestion, new):
            new = suggestion
        elif _may_be_rewritten(suggestion, new):
            raise InputError(
                f"{where} has the suggestion {new!r}, which a spreadsheet may have made of "
                f"{suggestion!r}; restore it, or put a ' before the value that you want"
            )
        accepted.append((int(row), name, new if new == suggestion else _unmarked(new)))
    schema = {"row": pl.Int64(), "column": pl.String(), "suggestion": pl.String()}
    return pl.DataFrame(accepted, schema=schema, orient="row")


def _text(cell: object) -> str | None:
    return None if cell is None else str(cell)


def _unmarked(text: str | None) -> str | None:
    return text[1:] if text and re.match(r"'[-+=@\d]", text) else text


def _is_rewritten(text: str | None, given: str | None) -> bool:
    """Whether `given` is this text, as a spreadsheet or the reader may have spelled it."""
    text, given = text or "", _tidy(given or "")
    misread = text.encode().decode("cp1252", "ignore")
    if given in map(_tidy, (text, f"'{text}", misread)):
        return True
    if text.lower() in ("true", "false"):
        return given.lower() == text.lower()
    if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(given):
        exact, shown = (Decimal(one.replace(",", ".")) for one in (text, given))
        digits = len(shown.as_tuple().digits)
        is_rounded = "e" in given.lower() or digits >= _SHOWN_DIGITS
        kept = min(digits, _SPREADSHEET_DIGITS)
        step = Decimal(10) ** (shown.adjusted() + 1 - kept)
        return exact == shown or (is_rounded and abs(exact - shown) < step)
    if not (text and _FIGURE.fullmatch(given)):
        return False
    with suppress(pl.exceptions.PolarsError):
        moments = [
            {parse_moments(pl.Series([one]), day_first)[0] for day_first in (True, False)}
            for one in (text, given)
        ]
        return bool(moments[0] & moments[1] - {None})
    return False


def _may_be_rewritten(text: str | None, given: str | None) -> bool:
    """As `1-2` becomes `2-Jan`. Another number in place of a number is a reviewer's own."""
    if not (text and given and re.search(r"\d", text)) or given.startswith("'"):
        return False
    are_numbers = _NUMBER.fullmatch(text) and _NUMBER.fullmatch(given)
    return bool(_FIGURE.fullmatch(given) and not are_numbers)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
