"""CSV and its kin, from bytes to a grid of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

import polars as pl
from charset_normalizer import from_bytes

from infosift._errors import InputError
from infosift._read.cells import typed_frame
from infosift._read.layout import TOP_ROWS, body_of, find_header
from infosift._read.options import Reading, remedy

# Text that is valid in several is taken to be in the first.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# On a tie the comma comes last: in "1,5;2,5" it is the decimal mark.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?\r?\n')
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_TOP_BYTES = 1 << 16
_LONGEST_FIELD = 1 << 30


@dataclass(frozen=True)
class _Text:
    """UTF-8 content with its separator."""

    content: bytes
    separator: str

    def rows(self) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True)

    def top(self, count: int = TOP_ROWS) -> list[list[str]]:
        return list(islice(self.rows(), count))


def read_delimited(content: bytes, reading: Reading) -> pl.DataFrame:
    options = reading.options
    content = _as_utf8(content, reading)
    if _LONE_RETURN.search(content, 0, _TOP_BYTES):
        content = _LONE_RETURN.sub(b"\n", content)
    csv.field_size_limit(max(csv.field_size_limit(), min(len(content), _LONGEST_FIELD)))
    try:
        text = _Text(content, options.separator or _separator(content, reading))
        top = text.top(TOP_ROWS + (options.header_row or 0))
        header = find_header(top, reading)
        width = len(top[header - 1]) if header else max(map(len, top))
        grid = _grid_by_polars(text, top[:header], width)
        if grid is None:
            grid = _grid_row_by_row(text, header, width, reading)
    except csv.Error as error:
        raise InputError(f"a quote is never closed, or a field is huge: {error}") from error
    body = body_of(grid, top[header - 1] if header else [], header, reading)
    return typed_frame(body, reading, text.separator)


def _as_utf8(content: bytes, reading: Reading) -> bytes:
    encoding = reading.options.encoding
    advice = remedy("its encoding")
    if encoding is None:
        matches = from_bytes(
            content, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
        )
        valid = {name for match in matches for name in match.could_be_from_charset}
        encoding = next((name for name in _ENCODINGS if name in valid), None)
        if encoding is None:
            raise InputError(f"it is not text in UTF-8, UTF-16 or cp1252; {advice}")
        if encoding != "utf_8":
            reading.guesses["encoding"] = encoding
    if encoding != "utf_8" or reading.options.encoding:
        try:
            content = content.decode(encoding).encode()
        except UnicodeError as error:
            raise InputError(f"it is not {encoding} text ({error}); {advice}") from error
    if b"\0" in content[:_TOP_BYTES].partition(b"\n")[0]:
        raise InputError(f"it is binary, or UTF-16 without a byte-order mark; if text, {advice}")
    return content.removeprefix("\ufeff".encode())


def _separator(content: bytes, reading: Reading) -> str:
    """The one that cuts the most rows into the same number of fields, title rows or not."""
    if hint := _EXCEL_HINT.match(content):
        return hint[1].decode()

    def widths(separator: str) -> Counter[int]:
        try:
            return Counter(len(row) for row in _Text(content, separator).top() if row)
        except csv.Error:
            return Counter()

    def agreement(separator: str) -> int:
        counts = widths(separator)
        width = max(counts, key=lambda width: (counts[width], width), default=1)
        return counts[width] if width > 1 else 0

    separator = max(_SEPARATORS, key=agreement)
    if not agreement(separator):
        by_space = widths(" ")
        separator = " " if len(by_space) == 1 and min(by_space) > 1 else ","
    if separator not in ",\t":
        reading.guesses["separator"] = separator
    return separator


def _grid_by_polars(text: _Text, skipped: list[list[str]], width: int) -> pl.DataFrame | None:
    """The rows under the header, or None unless they are regular."""
    if text.separator == " " or f'{text.separator} "'.encode() in text.content:
        return None
    try:
        grid = pl.read_csv(
            text.content,
            separator=text.separator,
            has_header=False,
            skip_lines=sum(1 + "".join(row).count("\n") for row in skipped),
            schema=dict.fromkeys(map(str, range(width)), pl.String),
        )
    except pl.exceptions.PolarsError:
        return None
    if grid.to_series(-1).has_nulls():
        # Polars pads short rows without a word.
        rows = grid.select(pl.any_horizontal(pl.all().is_not_null()).sum()).item() + bool(skipped)
        if text.content.count(text.separator.encode()) < rows * (width - 1):
            return None
    return grid


def _grid_row_by_row(text: _Text, header: int, width: int, reading: Reading) -> pl.DataFrame:
    """Slower, but it copes with stray quotes and can say which row is irregular."""
    rows = list(islice(text.rows(), header, None))
    short = []
    for number, row in enumerate(rows, header + 1):
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"row {number:,} has {len(row)} fields, but the header has {width}; put quotes "
                f"around values that hold {text.separator!r}, or "
                f"{remedy('separator or header_row')}"
            )
        if len(row) < width and any(field.strip("` \t") for field in row):
            short.append(number)
    if rows and rows[-1] and rows[-1][-1].endswith("\n") and text.content.rstrip()[-1:] != b'"':
        raise InputError(f"a quote opens in row {header + len(rows):,} and is never closed")
    if short:
        reading.doubts.append(
            f"row {short[0]:,} has fewer fields than the header ({len(short):,} such rows in all); "
            "the rest count as missing"
        )
    columns = islice(zip_longest(range(width), *rows), width)
    return pl.DataFrame([pl.Series(str(name), cells, pl.String) for name, *cells in columns])
