"""CSV and its kin, from bytes to a grid of text."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec, module_from_spec
from itertools import islice, zip_longest

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from infosift._errors import InputError
from infosift._read.options import Reading, with_remedy
from infosift._read.text.cells import typed_frame
from infosift._read.text.layout import TOP_ROWS, body_of, find_header, is_header

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# On a tie the comma comes last: in "1,5;2,5" it is the decimal mark.
_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?\n')
_NUMPY_HEADER = re.compile(rb"((?:#.*\n)*)# (?=[^,;\t\n]+\n[-+\d.e ]+\n|.*\n-?\d\.\d+e[-+]\d)")
_TOP_BYTES = 1 << 20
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
_csv.field_size_limit((1 << 31) - 1)


@dataclass(frozen=True)
class _Text:
    """UTF-8 content with its separator."""

    content: bytes
    separator: str
    quote: str | None = '"'

    def rows(self, strict: bool = False) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        form = {"delimiter": self.separator, "quotechar": self.quote, "strict": strict}
        yield from _csv.reader(lines, skipinitialspace=True, **form)

    def top(self, skipped: int = 0) -> list[list[str]]:
        """Enough rows to show the layout: fewer if they are long."""
        lines = self.content.count(b"\n", 0, _TOP_BYTES)
        return list(islice(self.rows(), skipped + min(TOP_ROWS, lines + 10)))


def read_delimited(content: bytes, reading: Reading) -> pl.DataFrame:
    content = _as_utf8(content, reading)
    if comment := _NUMPY_HEADER.match(content):
        content = comment[1] + content[comment.end() :]
    reading.separator = reading.options.separator or _separator(content, reading)
    text = _with_stray_quotes(_Text(content, reading.separator), reading)
    top = text.top(reading.options.header_row or 0)
    above = top[: find_header(top, reading)]
    width = max(map(len, above[-1:] or top))
    below = [row for row in top[len(above) :] if row]
    if above and text.separator in " \t" and _have_names(below, width):
        reading.doubt("left out the first field of each row as its name", "head it to keep it")
        width += 1
    grid = _grid_by_polars(text, above, width)
    grid = _grid_row_by_row(text, len(above), width, reading) if grid is None else grid
    return typed_frame(body_of(grid, above, reading), reading)


def _as_utf8(content: bytes, reading: Reading) -> bytes:
    """With plain line ends and no byte-order mark."""
    if reading.options.encoding or not content.isascii():
        encoding = reading.options.encoding or _encoding(content, reading)
        try:
            content = content.decode(encoding).removeprefix("\ufeff").encode()
        except UnicodeError as error:
            what = f"it is not {encoding} text ({error})"
            raise InputError(with_remedy(what, "give its encoding")) from None
    if re.match(b"[^\n]*\0", content):
        what = "it is binary, or UTF-16 without a byte-order mark"
        raise InputError(with_remedy(what, "if text, give its encoding"))
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content


def _encoding(content: bytes, reading: Reading) -> str:
    # With no sample to judge as prose, validity alone decides. Samples take "42 µm" for cp1252.
    match = from_bytes(
        content, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(with_remedy("it is not UTF-8, UTF-16 or cp1252", "give its encoding"))
    if match.encoding != "utf_8":
        reading.guesses["encoding"] = match.encoding
    return match.encoding


def _separator(content: bytes, reading: Reading) -> str:
    """The one that cuts the most rows into the same number of fields, title rows or not."""
    for start, cause in _OTHER_FORMATS.items():
        if re.match(start, content[: 1 << 16]):
            raise InputError(cause)
    if hint := _EXCEL_HINT.match(content):
        return hint[1].decode()

    def agreement(separator: str) -> int:
        counts = Counter(len(row) for row in _Text(content, separator).top() if row)
        width = max(counts, key=lambda width: (counts[width], width), default=1)
        return counts[width] if width > 1 else 0

    separator = max(_SEPARATORS, key=agreement)
    if not agreement(separator):
        rows = [row for row in _Text(content, " ").top() if row]
        is_headed = any(
            row[1:] and is_header(row, rows[at:]) for at, row in enumerate(rows[:20], 1)
        )
        is_even = len(set(map(len, rows[content.startswith(b'"') :]))) == 1
        separator = " " if agreement(" ") and (is_headed or is_even) else ","
    if separator not in ",\t":
        reading.guesses["separator"] = separator
    return separator


def _have_names(rows: list[list[str]], width: int) -> bool:
    """Whether each row starts with a name of its own that the header leaves out, as R writes."""
    is_longer = all(len(row) == width + 1 for row in rows) and any(row[-1] for row in rows)
    return is_longer and len({row[0] for row in rows}) == len(rows)


def _with_stray_quotes(text: _Text, reading: Reading) -> _Text:
    """A quote that opens a field by mistake would swallow the rows up to the next quote."""
    if b'"' not in text.content or b"\n" not in _quoted(text.content):
        return text
    number, swallowing = 0, None
    try:
        for number, row in enumerate(text.rows(strict=True), 1):
            for lines in (cell.split("\n") for cell in row if "\n" in cell and len(row) > 1):
                inner = lines[1:-1] or lines[1:] * (text.separator != ",")
                if swallowing is None and {s.count(text.separator) for s in inner} == {
                    len(row) - 1
                }:
                    swallowing = number
    except _csv.Error:
        what = f"a quote opens in row {number + 1:,} and is never closed, or closed within a field"
        if text.separator != "\t":
            raise InputError(f"{what}; mend it") from None
        reading.doubt(
            f"{what}, so all quotes are read as plain characters", "mend it if they are not"
        )
        return replace(text, quote=None)
    if swallowing:
        what = f"a quoted value in row {swallowing:,} holds lines that look like rows"
        reading.doubt(what, "if they are, remove the quote")
    return text


def _quoted(content: bytes) -> bytes:
    """All that stands between quotes."""
    codes = np.frombuffer(content, np.uint8)
    return codes[np.logical_xor.accumulate(codes == ord('"'))].tobytes()


def _grid_by_polars(text: _Text, above: list[list[str]], width: int) -> pl.DataFrame | None:
    """The rows under the header, or None unless they are regular."""
    content, separator = text.content, text.separator.encode()
    if (
        re.search(b"  |\n ", content)
        if separator == b" "
        else b'"' in content and separator + b' "' in content
    ):
        return None
    lines = sum(1 + "".join(row).count("\n") for row in above)
    try:
        grid = pl.read_csv(
            content,
            separator=text.separator,
            quote_char=text.quote,
            has_header=False,
            skip_lines=lines,
            schema=dict.fromkeys(map(str, range(width)), pl.String),
        )
    except pl.exceptions.PolarsError:
        return None
    if grid.to_series(-1).has_nulls():  # Polars pads short rows without a word.
        body = content.split(b"\n", lines)[-1]
        rows = grid.height - len(re.findall(b"\n(?=\n)", b"\n" + body))
        if body.count(separator) - _quoted(body).count(separator) < rows * (width - 1):
            return None
    return grid


def _grid_row_by_row(text: _Text, header: int, width: int, reading: Reading) -> pl.DataFrame:
    """Slower, but it copes with stray quotes and can say which row is irregular."""
    rows, short = list(islice(text.rows(), header, None)), []
    for number, row in enumerate(rows, header + 1):
        if any(map(str.strip, row[width:])):
            what = f"row {number:,} has {len(row)} fields, but the header has {width}"
            remedy = f"quote values that hold {text.separator!r}, or give separator or header_row"
            raise InputError(with_remedy(what, remedy))
        if len(row) < width and any(field.strip("` \t") for field in row):
            short.append(number)
    if short:
        what = f"row {short[0]:,} has fewer fields than the header ({len(short):,} such rows)"
        reading.doubt(what, "add the rest, or they count as missing")
    columns = islice(zip_longest(range(width), *rows), width)
    return pl.DataFrame([pl.Series(str(name), cells, pl.String) for name, *cells in columns])
