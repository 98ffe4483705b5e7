"""Decides what each column of text holds: numbers, dates, truth values, codes or words."""

from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.names import resolve
from infosift._read.options import Reading
from infosift._read.text import dates, numbers
from infosift._read.text.column import Column, Spellings

USUAL_MARKS = {"", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "#N/A", "\\N"}
# These are reported when met.
_RARER_MARKS = {"?", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"}
# Among words the rest may be answers, so they count only among numbers and dates.
ALL_MARKS = USUAL_MARKS | _RARER_MARKS | {"-", "--", "–", "—", ".", "..", "na", "n.a.", "N.A."}
ALL_MARKS |= {"NAN", "None", "none", "Null", "missing", "Missing", "unknown", "Unknown"}
_BLOCK_CELLS = 1 << 20
_TOP_ROWS = 200
_FEW_WORDS = 1000
# A fraction that is neither a version such as 3.10 nor a whole number such as 1.200.
_FRACTION = r"{0}(0[1-9]|\d{{3,}}[1-9])$|^-?(0|\d{{5,}}){0}\d\d[1-9]$|{0}\d*[1-9]\d*e-"
# What programs write: a cell that proves the form, one that rules it out, and its conversion.
_PLAIN_FORMS = {
    ".": (
        _FRACTION.format(r"\."),
        r"^[-+]?(0\d|[nN])",
        lambda text: text.cast(pl.Float64, strict=False),
    ),
    ",": (
        _FRACTION.format(","),
        r"^[-+]?(0\d|[nN])|\.",
        lambda text: text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False),
    ),
    "whole": (r"^-?\d+$", r"^[-+]?0\d", lambda text: text.cast(pl.Int64, strict=False)),
    "moment": (
        r"^\d{4}-\d\d-\d\d[T ]\d\d:\d[1-9]:\d\d(\.\d+)?Z?$",
        r"^\d{0,3}-",
        lambda text: (
            text.str.strip_suffix("Z")
            .str.replace(" ", "T", literal=True)
            .str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False, cache=False)
        ),
    ),
}


def typed_frame(texts: dict[str, pl.Series], reading: Reading) -> pl.DataFrame:
    options, as_text = reading.options, set(resolve(reading.options.text, list(texts), "text"))
    marks = ALL_MARKS if options.missing is None else {"", *options.missing}
    typed, decimals, marks_met, columns = {}, set[str](), set[str](), list[Column]()
    for names, cells in _blocks(texts, as_text, reading):
        for at, form, values in _plain_columns(cells, len(names), marks, marks_met, reading):
            typed[names[at]] = values
            decimals |= {form} & {".", ","}
    if options.decimal is None and "," in decimals:
        reading.guesses["decimal"] = ","
    for names, cells in _blocks(texts, typed, reading):
        spellings = Spellings(cells, marks)
        codes = zip(names, spellings.codes.reshape(len(names), -1), strict=True)
        columns += (Column(name, spellings, rows, reading) for name, rows in codes)
    unknown = [column for column in columns if column.name not in as_text]
    dated = dict.fromkeys(filter(dates.looks_like_dates, unknown))
    numbered = [c for c in unknown if c not in dated and numbers.looks_like_numbers(c)]
    orders = {order for order in map(dates.order_shown, dated) if order is not None}
    decimals.update(filter(None, map(numbers.decimal_shown, numbered)))
    figures = {column: dates.read_dates(column, orders) for column in dated}
    figures |= {column: numbers.read_numbers(column, decimals) for column in numbered}
    for column in columns:
        read = figures.get(column)
        missing = _marks_among_words(column) if read is None else column.marks
        typed[column.name] = _words(column, missing, as_text) if read is None else read
        marks_met |= missing
    if options.missing is None and not marks_met <= USUAL_MARKS:
        reading.guesses["missing"] = sorted(marks_met - {""})
    return pl.DataFrame({name: typed.get(name, text) for name, text in texts.items()})


def _blocks(
    texts: dict[str, pl.Series], skipped: Collection[str], reading: Reading
) -> Iterator[tuple[list[str], pl.Series]]:
    """The names of a few columns at a time, and their cells end to end."""
    if height := len(reading.row_numbers):
        names = (name for name in texts if name not in skipped)
        while block := list(islice(names, 1 + _BLOCK_CELLS // height)):
            yield block, pl.concat([texts[name] for name in block], rechunk=len(block) > 1)


def _plain_columns(
    cells: pl.Series, width: int, marks: set[str], marks_met: set[str], reading: Reading
) -> Iterator[tuple[int, str, pl.Series]]:
    """The quick way, for columns that a program wrote."""
    height, is_open = len(cells) // width, np.full(width, True)
    top = cells.gather((np.arange(width)[:, None] * height + range(min(height, _TOP_ROWS))).ravel())
    for form, (proof, flaw, convert) in _PLAIN_FORMS.items():
        fits = is_open & _by_column(top.str.contains(proof), width).any(axis=1)
        if not fits.any() or {form, reading.options.decimal} == {".", ","}:
            continue
        is_mark = cells.is_in(list(marks))
        text = cells.set(is_mark, None) if is_mark.any() else cells
        values = convert(text)
        fits &= ~_by_column(
            values.is_null() & text.is_not_null() | text.str.contains(flaw), width
        ).any(axis=1)
        if is_mark.any():
            marks_met.update(cells.filter(is_mark & pl.Series(fits.repeat(height))).unique())
        is_open &= ~fits
        yield from ((at, form, values.slice(at * height, height)) for at in np.flatnonzero(fits))


def _by_column(flags: pl.Series, width: int) -> NDArray[np.bool_]:
    return flags.fill_null(False).to_numpy().reshape(width, -1)


def _marks_among_words(column: Column) -> set[str]:
    if column.reading.options.missing is not None:
        return column.marks
    are_regions = len(column.values) and column.has("^[A-Z]{2}$").all()  # NA is Namibia.
    return column.marks & (USUAL_MARKS | _RARER_MARKS) - ({"NA"} if are_regions else set())


def _words(column: Column, missing: set[str], as_text: set[str]) -> pl.Series:
    if column.name not in as_text and 0 < len(column.values) <= _FEW_WORDS:
        if column.marks == missing and column.has("^(?i:true|false)$").all():
            return column.in_rows(_truth)
        first: dict[str, str] = {}
        words = column.each(pl.Series.clone)
        for key, word in zip(column.each(_folded), words, strict=True):
            # Short codes often differ by case on purpose.
            if first.setdefault(key, word) != word and len(key) > 2:
                what = f"{column.place(words == word)} and {first[key]!r} count as different values"
                column.reading.doubt(what, "respell one if they are the same")
                break
    return pl.Series.gather(column.spellings.without(frozenset(missing | {""})), column.codes)


def _folded(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().str.normalize("NFKC").str.strip_suffix(".")


def _truth(text: pl.Series) -> pl.Series:
    return (_folded(text) == "true").set(text == "", None)
