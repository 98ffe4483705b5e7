"""CSV and its kin, from bytes to a grid of text."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec, module_from_spec
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl
from charset_normalizer import from_bytes

from infosift._exceptions import InputError
from infosift._read.options import Reading
from infosift._read.text.cells import typed_frame
from infosift._read.text.layout import TOP_ROWS, Row, body_of, find_header, is_header

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# NumPy writes the header as a comment, right above the numbers.
_NUMPY_HEADER = re.compile(rb"^((?:#.*\n)*)# (?!of )(?=.+\n([-+\d.,;:|\t ]|[eE][-+]|nan|inf)+\n)")
# Cut at their commas, these would pass for tables.
_OTHER_FORMATS = {
    rb'[\s\[]*\{\s*"[^"\n]*"\s*:(?![^\n]*\}[\t;|])': "it is JSON; pass polars.read_json's frame",
    rb"(?i)\s*<(!doctype|html|table|\?xml)[\s>]": "it is a web page or XML; save the data as CSV",
    rb"version \S+git-lfs": "it only points to a file in Git LFS; fetch that with git lfs pull",
}
# A field that opens a quote after another separator, and ends before that is closed.
_CUT_QUOTE = re.compile('[,;\t|] ?"[^"]*$')
# A private instance of the csv module, since its limit on a field's size is shared by its users.
_csv = module_from_spec(_spec := find_spec("_csv"))  # type: ignore[arg-type]
_spec.loader.exec_module(_csv)  # type: ignore[union-attr]
_csv.field_size_limit((1 << 31) - 1)


class _Text(NamedTuple):
    content: bytes
    separator: str
    quote: str | None = '"'

    def rows(self, strict: bool = False) -> Iterator[Row]:
        lines = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        form = {"delimiter": self.separator, "quotechar": self.quote, "strict": strict}
        yield from _csv.reader(lines, skipinitialspace=True, **form)

    def top(self, skipped: int = 0) -> list[Row]:
        """Enough rows to show the layout: fewer if they are long."""
        count = min(TOP_ROWS, 10 + self.content.count(b"\n", 0, 1 << 20))
        return list(islice(self.rows(), skipped + count))


def read_delimited(content: bytes, reading: Reading) -> pl.DataFrame:
    content = _NUMPY_HEADER.sub(rb"\1", _as_utf8(content, reading))
    reading.separator = reading.separator or _separator(content, reading)
    reading.is_plain_csv = reading.separator == "," and b'"' not in content
    text = _checked_for_stray_quotes(_Text(content, reading.separator), reading)
    top, reading.quote = text.top(reading.options.header_row or 0), text.quote
    above = top[: find_header(top, reading)]
    width, below = max(map(len, above[-1:] or top)), list(filter(None, top[len(above) :]))
    # R starts each row with a name of its own, which the header leaves out.
    named = {row[0] for row in below if len(row) == width + 1 and row[-1].strip()}
    if 0 < len(named) == len(below) and (text.separator in " \t" or content.startswith(b'"')):
        reading.doubt("left out the first field of each row as its name", "head it to keep it")
        width += 1
    if (grid := _grid_by_polars(text, above, width)) is None:
        grid = _grid_row_by_row(text, len(above), width, reading)
    return typed_frame(body_of(grid, above, reading), reading)


def _as_utf8(content: bytes, reading: Reading) -> bytes:
    """With plain line ends and no byte-order mark."""
    if not (encoding := reading.options.encoding) and not content.isascii():
        # With no sample to judge as prose, validity alone decides. Samples take "µm" for cp1252.
        found = from_bytes(content, 1, 0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
        if (encoding := found[0].encoding if found else "utf_8") != "utf_8":
            reading.guesses["encoding"] = encoding
    try:
        content = content.decode(encoding).removeprefix("\ufeff").encode() if encoding else content
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error}); give its encoding") from None
    if re.match(b"[^\n\0]*\0", content):
        raise InputError("it is binary, or UTF-16 without a byte-order mark; give its encoding")
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content


def _separator(content: bytes, reading: Reading) -> str:
    """The one that cuts the most rows into the same number of fields, title rows or not."""
    for start, cause in _OTHER_FORMATS.items():
        if re.match(start, content[: 1 << 16]):
            raise InputError(cause)

    def agreement(separator: str) -> tuple[int, int]:
        rows = filter(None, _Text(content, separator).top())
        counts = Counter(len(row) for row in rows if not any(map(_CUT_QUOTE.search, row[:-1][:50])))
        width = max(counts, key=lambda width: (counts[width], width), default=1)
        return (counts[width], counts.total() - counts[1]) if width > 1 else (0, 0)

    # On a tie the comma comes last: in "1,5;2,5" it is the decimal mark.
    if not any(agreement(separator := max("\t;|,", key=agreement))):
        rows = list(filter(None, _Text(content, " ").top()))
        is_headed = any(is_header(row, rows[at:]) for at, row in enumerate(rows[:20], 1) if row[1:])
        is_even = len(set(map(len, rows[content.startswith(b'"') :]))) == 1
        separator = " " if any(agreement(" ")) and (is_headed or is_even) else ","
    if separator not in ",\t":
        reading.guesses["separator"] = separator
    return separator


def _checked_for_stray_quotes(text: _Text, reading: Reading) -> _Text:
    """A quote that opens a field by mistake would swallow the rows up to the next quote."""
    well_quoted = rf'(?:[^"]*+"[^"\n]*+"(?= *[{re.escape(text.separator)}"\n]|\Z))*+[^"]*+'
    if b'"' not in text.content or re.fullmatch(well_quoted.encode(), text.content):
        return text
    number, suspects = 0, []
    try:
        for number, row in enumerate(text.rows(strict=True), 1):
            for at, cell in enumerate(row if row[1:] and "\n" in "".join(row) else ()):
                ends = [line.count(text.separator) for line in cell.split("\n")]
                if (row[2:] and ends == [len(row) - 1 - at, at]) or len(row) - 1 in ends[1:-1][:1]:
                    suspects.append(f"a quoted value in row {number:,} seems to hold whole rows")
    except _csv.Error:
        what = f"a quote opens in row {number + 1:,} and is never closed, or is closed mid-field"
        if text.separator != "\t":
            raise InputError(f"{what}; mend it") from None
        reading.doubt(f"{what}, so all quotes count as letters", "mend it if they are not")
        return text._replace(quote=None)
    if suspects:
        reading.doubt(suspects[0], "if so, remove the quote")
    return text


def _grid_by_polars(text: _Text, above: list[Row], width: int) -> pl.DataFrame | None:
    """The rows under the header, or None unless they are regular."""
    content, separator = text.content, text.separator.encode()
    padding = [b"  ", b"\n "] if separator == b" " else [separator + b' "'] * (b'"' in content)
    skipped = sum(1 + "".join(row).count("\n") for row in above)
    form = {"separator": text.separator, "quote_char": text.quote, "skip_lines": skipped}
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    if any(map(content.__contains__, padding)):
        return None
    try:
        grid = pl.read_csv(content, has_header=False, schema=schema, **form)  # type: ignore[arg-type]
    except pl.exceptions.PolarsError:
        return None
    if grid[:, -1].has_nulls():  # Polars pads short rows without a word.
        body = content.split(b"\n", skipped)[-1]
        rows = grid.height - len(re.findall(b"\n(?=\n)", b"\n" + body))
        codes = np.frombuffer(body, np.uint8)
        quoted = codes[np.logical_xor.accumulate(codes == ord('"'))].tobytes()
        if body.count(separator) - quoted.count(separator) < rows * (width - 1):
            return None
    return grid


def _grid_row_by_row(text: _Text, header: int, width: int, reading: Reading) -> pl.DataFrame:
    """Slower, but it copes with padding and can say which row is irregular."""
    rows, short = list(islice(text.rows(), header, None)), []
    for number, row in enumerate(rows, header + 1):
        if any(map(str.strip, row[width:])):
            what = f"row {number:,} has {len(row)} fields, but the header has {width}"
            raise InputError(f"{what}; quote its values, or give separator or header_row")
        if len(row) < width and any(field.strip("` \t") for field in row):
            short.append(f"{number:,}")
    if short:
        what = f"row {short[0]} has fewer fields than the header ({len(short):,} such rows in all)"
        reading.doubt(what, "add the rest, or they count as missing")
    columns = islice(zip_longest(range(width), *rows), width)
    return pl.DataFrame([pl.Series(str(name), cells, pl.String) for name, *cells in columns])
