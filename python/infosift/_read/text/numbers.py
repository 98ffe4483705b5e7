"""Numbers as people write them."""

from collections import Counter

import numpy as np
import polars as pl

from infosift._errors import InputError
from infosift._read.options import with_remedy
from infosift._read.text.column import Column

_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|HKD|SGD|INR|KRW|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK"
_CURRENCY = rf"([A-Z]{{0,2}}\p{{Sc}}|{_CODES}) ?"
_DIGITS = r"[.,]?\d([\d.,'’ ]*\d)?([.,]$)?([eE][-+]?\d+)?|^[-+]?(?i:inf|infinity)$"
# These are worth a message even if they cannot be read: "THB 1.50", "<5", "3 kg" beside "20 g".
_AMOUNT = (
    rf"^([A-Z][A-Za-z]{{1,2}} |~)?-?\d[\d,]*[.,]\d+\D{{0,6}}$|^([<>≤≥] ?|{_CURRENCY})\d[\d.,]*$"
    r"|^\d+( [a-zµ]{1,3}| ?[%\p{Sc}])$"
)
_VERSION = r"^\d{1,4}([.,](0|[1-9]\d?))?$"
_LIST_OF_ANSWERS = r"^1?\d(,(1?[1-9]|10))*$"
_LARGEST_EXACT_WHOLE = 2**53
_FEW_CODES = 20


def looks_like_numbers(column: Column) -> bool:
    return column.nearly_all(column.has(rf"^[-+−(]?({_CURRENCY})?[-+−(]?({_DIGITS})|{_AMOUNT}"))


def decimal_shown(column: Column) -> str | None:
    """The mark that the column can only be read with, or "list" for answers such as "1,3"."""
    if not column.has(r"[.,]\d").any():
        return None
    if column.has(_LIST_OF_ANSWERS).all():
        return "list"
    marks = _possible_marks(column)
    return marks[0] if len(marks) == 1 else None


def read_numbers(column: Column, shown: set[str]) -> pl.Series | None:
    """None if the column is text. `shown` holds the decimal marks of the file's columns."""
    reading, given, units = column.reading, column.reading.options.decimal, column.each(_unit)
    marks = _possible_marks(column, given or ".,")
    if not marks or (units != units[0]).any():
        fits = max((~np.isnan(column.each(_parse, mark)) for mark in given or ".,"), key=np.sum)
        fits &= units == Counter(units).most_common(1)[0][0]
        are_codes = column.has(r"^0\d+$").any() and (
            len(fits) <= _FEW_CODES or not column.has(r"^\d$|[.,]").any()
        )
        if column.nearly_all(fits | column.has(_AMOUNT)) and not are_codes:
            column.doubt_strays(fits, "numbers")
        return None
    mark = _settle_decimal(column, shown) if marks[1:] and column.has("[.,]").any() else marks[0]
    values, wholes = column.each(_parse, mark), column.each(_parse, mark, pl.Int64)
    is_exact, is_whole = (abs(values) < _LARGEST_EXACT_WHOLE).all(), not np.isnan(wholes).any()
    if not (is_exact or is_whole) and column.has(r"^[-+]?\d+$").all():
        return None  # Codes of over 64 bits
    if not given and column.has(_VERSION).all():
        has_zero = column.has("[.,][1-9]0$")
        if (twins := has_zero & np.isin(values, values[column.has("[.,].$")])).any():
            what = f"{column.place(twins)} also occurs without its last 0, as versions do, so the "
            reading.doubt(what + "column is read as text", "give decimal to read numbers")
            return None
    if mark == "," and not given:
        reading.guesses["decimal"] = mark
    if units[0]:
        what = f"column {column.name!r} is read as numbers in {units[0]!r}"
        reading.doubt(what, "give its name as text to keep it as written")
    read = column.in_rows(_parse, mark, *[pl.Int64] * is_whole)
    return read.cast(pl.Int64) if is_exact and (values == np.floor(values)).all() else read


def _possible_marks(column: Column, marks: str = ".,") -> list[str]:
    return [mark for mark in marks if not np.isnan(column.each(_parse, mark)).any()]


def _settle_decimal(column: Column, shown: set[str]) -> str:
    """The mark of a column in which each point or comma has three digits after it."""
    separator, has_comma = column.reading.separator, column.has(",").any()
    # Whoever writes 1.200 for a fraction would also write 7.000.
    seems_grouped = column.has(r"^\d+$").any() and column.has("[.,]..0$").any()
    marks = {"," if mark == "list" else mark for mark in shown if seems_grouped or mark != "list"}
    place = column.place(column.has("[.,]"))
    if len(marks) == 1:
        (mark,) = marks
    elif not (has_comma or (separator == ";" and not shown)) or (separator == "," and not marks):
        mark = "."
    else:
        what = f"{place} may have a decimal mark or a mark between thousands"
        raise InputError(with_remedy(what, "give decimal"))
    if shown - {"."} and not has_comma and not (seems_grouped and mark == ","):
        what = f"the point in {place} is read as {'decimal' if mark == '.' else 'thousands'}"
        column.reading.doubt(what, "give decimal to change that")
    return mark


def _unit(text: pl.Series) -> pl.Series:
    return text.str.replace(_DIGITS, "").str.strip_chars("-+−() ")


def _parse(text: pl.Series, mark: str, dtype: type[pl.DataType] = pl.Float64) -> pl.Series:
    """Null where a value is no number with this decimal mark. Leading zeros make a code."""
    if text.str.contains("[^-0-9.,]|.-").any():
        text = text.str.normalize("NFKC").str.replace_many(["−", "’"], ["-", "'"])
        text = text.str.replace(r"(\d[-)]?) ?[^\d\s.,+)-]\D*$", "$1").str.replace(_CURRENCY, "")
        text = text.str.replace(r"^\((.+)\)$|^(.+)-$", "-$1$2")
    other = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}([{other} ']\d{{3}})+|[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}}"
    number = rf"(({grouped}|0|[1-9]\d*)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf(inity)?"
    text = text.set(~text.str.contains(rf"(?i-u)^[-+]?({number})$"), None)
    return text.str.replace_many({mark: ".", other: "", " ": "", "'": ""}).cast(dtype, strict=False)
