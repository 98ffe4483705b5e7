"""Decides what each column of text holds: numbers, dates, truth values, codes or words."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from infosift._base.names import resolve
from infosift._read.options import RARER_MARKS, USUAL_MARKS, Reading
from infosift._read.text import dates, numbers
from infosift._read.text.column import Column, Spellings

_BLOCK_CELLS, _TOP_ROWS, _FEW_WORDS = 1 << 20, 200, 1000
# A fraction that is neither a version such as 3.10 nor a whole number such as 1.200.
_FRACTION = r"[.](0[1-9]|\d{3,}[1-9])$|^-?(0|\d{5,})[.]\d\d[1-9]$|[.]\d*[1-9]\d*e-"
_NO_NUMBER, _MAY_BE_A_VERSION = r"^[-+]?(0\d|[nN])|^\+\d{8}", r"|[.,]\d0$"
# Among these, NA is Namibia or North America.
_REGION = "^([A-Z]{2}|EMEA|APAC|APJ|LATAM|MEA|ANZ)$"
# What programs write: each form, a pattern that proves it, and one that rules it out.
_PLAIN_FORMS = (
    (".", _FRACTION, _NO_NUMBER),
    (",", _FRACTION.replace("[.]", ","), _NO_NUMBER + r"|^[-+]?\d*\."),
    (".", r"\.\d?[1-9]$", _NO_NUMBER + _MAY_BE_A_VERSION),
    (",", r"^(-|[2-9]\d|\d{3})\d*,\d?[1-9]$", _NO_NUMBER + _MAY_BE_A_VERSION + r"|\."),
    ("whole", r"^-?\d+$", _NO_NUMBER),
    ("moment", r"^(19[1-9]|2\d\d)\d-\d\d-\d\d[T ]\d\d:\d[1-9]:\d\d(\.\d+)?Z?$", r"^\d{0,3}-"),
)
# In a plain CSV 1.125 is a fraction, unless whole numbers beside it raise a doubt.
_THREE_PLACES = (".", r"\.\d\d[1-9]$", _NO_NUMBER + _MAY_BE_A_VERSION + r"|^[-+]?\d+$")


def typed_frame(texts: dict[str, pl.Series], reading: Reading) -> pl.DataFrame:
    as_text, typed = {*resolve(reading.options.text, list(texts), "text"), *reading.known_text}, {}
    for names, cells in _blocks({n: text for n, text in texts.items() if n not in as_text}):
        typed.update(_plain_columns(names, cells, reading))
    columns: list[Column] = []
    for names, cells in _blocks({n: text for n, text in texts.items() if n not in typed}):
        spellings = Spellings(cells, len(names), reading.marks)
        columns += (Column(name, spellings, at, reading) for at, name in enumerate(names))
    # One column can settle a doubt about another, so all are surveyed before any is read.
    unknown = (column for column in columns if column.name not in as_text)
    readers = {column: dates.survey(column) or numbers.survey(column) for column in unknown}
    for column in columns:
        figures = read(column) if (read := readers.get(column)) else None
        reading.marks_met |= set() if figures is None else column.marks
        typed[column.name] = _words(column, column.name in as_text) if figures is None else figures
        if known := reading.known_text.get(column.name):
            cells = texts[column.name]
            is_known = cells.is_in(list(known)).fill_null(False)
            typed[column.name] = cells.zip_with(is_known, typed[column.name])
    if reading.options.decimal is None and reading.shown & {",", "lists"}:
        reading.guesses["decimal"] = ","
    if reading.options.missing is None and not reading.marks_met <= USUAL_MARKS:
        reading.guesses["missing"] = sorted(reading.marks_met - {""})
    return pl.DataFrame(texts | typed)


def _blocks(texts: dict[str, pl.Series]) -> Iterator[tuple[list[str], pl.Series]]:
    """The names of a few columns at a time, and their cells end to end."""
    names, height = iter(texts), len(next(iter(texts.values()), ()))
    while height and (block := list(islice(names, 1 + _BLOCK_CELLS // height))):
        yield block, pl.concat([texts[name] for name in block], rechunk=len(block) > 1)


def _plain_columns(names: list[str], cells: pl.Series, reading: Reading) -> dict[str, pl.Series]:
    """The quick way, for columns that a program wrote."""
    width, height, typed = len(names), len(cells) // len(names), dict[str, pl.Series]()
    top = cells[np.add.outer(height * np.arange(width), np.arange(min(height, _TOP_ROWS))).ravel()]
    for form, proof, flaw in _PLAIN_FORMS + (_THREE_PLACES,) * reading.is_plain_csv:
        is_proof = top.str.contains(proof).fill_null(False).to_numpy().reshape(width, -1)
        fits = is_proof.any(axis=1) & np.array([name not in typed for name in names])
        if not fits.any() or {form, reading.options.decimal} == {".", ","}:
            continue
        values = _converted(cells, form)
        is_odd = cells.str.contains(f"{flaw}|{numbers.LONG}" if form in ".," else flaw)
        is_flawed = cells.is_not_null() & (values.is_null() | is_odd)
        # Each of the usual marks looks flawed, so most columns need no search for them.
        if is_flawed.any() or reading.options.missing is not None:
            is_mark = cells.is_in(list(reading.marks)).fill_null(False)
            values, is_flawed = values.set(is_mark, None), is_flawed & ~is_mark
        fits &= ~is_flawed.to_numpy().reshape(width, -1).any(axis=1)
        if (is_mark := values.is_null() & cells.is_not_null()).any():
            reading.marks_met |= {*cells.filter(is_mark & pl.Series(fits.repeat(height))).unique()}
        reading.shown |= {form} if fits.any() else set()
        typed |= {names[at]: values.slice(at * height, height) for at in range(width) if fits[at]}
    return typed


def _converted(text: pl.Series, form: str) -> pl.Series:
    if form == "moment":
        text = text.str.strip_suffix("Z").str.replace(" ", "T", literal=True)
        return text.str.to_datetime("%FT%T%.f", time_unit="us", strict=False, cache=False)
    text = text.str.replace(",", ".", literal=True) if form == "," else text
    return text.cast(pl.Int64 if form == "whole" else pl.Float64, strict=False)


def _words(column: Column, as_text: bool) -> pl.Series:
    missing, count = column.reading.marks, len(column.values)
    if column.reading.options.missing is None:
        are_regions = "NA" in column.marks and count and column.has(_REGION).all()
        missing = (USUAL_MARKS | RARER_MARKS) - ({"NA"} if are_regions else set())
    missing = missing - column.reading.known_text.get(column.name, set())
    column.reading.marks_met |= column.marks & missing
    may_be_truths = not as_text and 0 < count <= _FEW_WORDS and column.marks <= missing
    if may_be_truths and column.has("^(?i:true|false)$").all():
        return column.in_rows(_truth)
    return column.cut_from(column.spellings.without(frozenset(missing)))


def _truth(text: pl.Series) -> pl.Series:
    return (text.str.to_lowercase() == "true").set(text == "", None)
