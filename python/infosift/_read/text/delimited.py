"""CSV and its kin, from bytes to a grid of text."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec, module_from_spec
from itertools import islice, zip_longest

import polars as pl
from charset_normalizer import from_bytes

from infosift._errors import InputError
from infosift._read.options import Reading, ReadOptions, remedy
from infosift._read.text.cells import typed_frame
from infosift._read.text.layout import TOP_ROWS, body_of, find_header

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# On a tie the comma comes last: in "1,5;2,5" it is the decimal mark.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?\n')
_TOP_BYTES = 1 << 16
# Cut at their commas, these would pass for tables.
_OTHER_FORMATS = {
    rb'[\s\[]*\{\s*"[^"\n]*"\s*:(?![^\n]*\}[\t;|])': "it is JSON; save it as CSV, or pass the "
    "frame that polars.read_json or polars.read_ndjson gives",
    rb"(?i)\s*<(!doctype|html|table|\?xml)[\s>]": "it is a web page or XML; download the raw "
    "data, or open it in a spreadsheet and save it as CSV or xlsx",
}
# A private instance of the csv module, since its limit on a field's size is shared by its users.
_csv = module_from_spec(_spec := find_spec("_csv"))  # type: ignore[arg-type]
_spec.loader.exec_module(_csv)  # type: ignore[union-attr]
_csv.field_size_limit(1 << 30)


@dataclass(frozen=True)
class _Text:
    """UTF-8 content with its separator."""

    content: bytes
    separator: str

    def rows(self) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        yield from _csv.reader(lines, delimiter=self.separator, skipinitialspace=True)

    def top(self, count: int = TOP_ROWS) -> list[list[str]]:
        return list(islice(self.rows(), count))


def read_delimited(content: bytes, reading: Reading) -> pl.DataFrame:
    options, content = reading.options, _as_utf8(content, reading)
    _refuse_other_formats(content[:_TOP_BYTES], options)
    try:
        text = _Text(content, options.separator or _separator(content, reading))
        top = text.top(TOP_ROWS + (options.header_row or 0))
        header = find_header(top, reading)
        width = len(top[header - 1]) if header else max(map(len, top))
        grid = _grid_by_polars(text, top[:header], width)
        if grid is None:
            grid = _grid_row_by_row(text, header, width, reading)
    except _csv.Error as error:
        raise InputError(f"a quote is never closed, or a field is huge: {error}") from error
    body = body_of(grid, top[header - 1] if header else [], header, reading)
    return typed_frame(body, reading, text.separator)


def _as_utf8(content: bytes, reading: Reading) -> bytes:
    """With plain line ends and no byte-order mark."""
    encoding = reading.options.encoding or _encoding(content, reading)
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
        return text.removeprefix("\ufeff").encode()
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error}); {remedy('its encoding')}") from None


def _encoding(content: bytes, reading: Reading) -> str:
    # With no sample to judge as prose, validity alone decides. Samples take "42 µm" for cp1252.
    match = from_bytes(
        content, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(f"it is not text in UTF-8, UTF-16 or cp1252; {remedy('its encoding')}")
    if match.encoding != "utf_8":
        reading.guesses["encoding"] = match.encoding
    return match.encoding


def _refuse_other_formats(top: bytes, options: ReadOptions) -> None:
    if b"\0" in top.partition(b"\n")[0]:
        raise InputError(
            f"it is binary, or UTF-16 without a byte-order mark; if text, {remedy('its encoding')}"
        )
    for start, cause in _OTHER_FORMATS.items():
        if options.separator is None and re.match(start, top):
            raise InputError(cause)


def _separator(content: bytes, reading: Reading) -> str:
    """The one that cuts the most rows into the same number of fields, title rows or not."""
    if hint := _EXCEL_HINT.match(content):
        return hint[1].decode()

    def widths(separator: str) -> Counter[int]:
        try:
            return Counter(len(row) for row in _Text(content, separator).top() if row)
        except _csv.Error:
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
