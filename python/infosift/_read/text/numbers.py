"""Numbers as people write them."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import polars as pl

from infosift._exceptions import InputError
from infosift._read.text.column import Column

_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|HKD|SGD|INR|KRW|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK"
_CURRENCY = rf"([A-Z]{{0,2}}\p{{Sc}}|{_CODES}) ?"
_DIGITS = r"[.,]?\d([\d.,．'’ ]*\d)?([.,]$)?([eE][-+]?\d+)?|^[-+]?(?i:inf|infinity)$"
# These are worth a message even if they cannot be read: "THB 1.50", "<5", "3 kg" beside "20 g".
_AMOUNT = r"^([A-Z][A-Za-z]{1,2} |~)?-?\d[\d,]*[.,]\d+(\D{0,6}|D[-+]\d+| [a-z]+[23])$"
_AMOUNT += rf"|^([<>≤≥] ?|{_CURRENCY})\d[\d.,]*$|^\d+( [a-zµ]{{1,3}}| ?[%kKM\p{{Sc}}])$"
_VERSION = r"^\d{1,4}([.,](0|[1-9]\d?\d?))?$"
_LIST_OF_ANSWERS = r"^1?\d(,(1?[1-9]|10))*$"
# More digits than a float holds.
LONG = r"^[-+]?(\d{16}|[0.,]*[1-9][\d.,]{18,}$)"
_LARGEST_EXACT_WHOLE, _FEW_CODES = 2**53, 20


def survey(column: Column) -> Callable[[Column], pl.Series | None] | None:
    """The reader of a column that looks like numbers. Notes the decimal mark that it shows."""
    if not column.nearly_all(column.has(rf"^[-+−－(]*({_CURRENCY})?[-−(]?({_DIGITS})|{_AMOUNT}")):
        return None
    if len(marks := _possible_marks(column, ".,")) == 1:
        column.reading.shown.add("lists" if column.has(_LIST_OF_ANSWERS).all() else marks[0])
    return _read


def _read(column: Column) -> pl.Series | None:
    reading, given, units = column.reading, column.reading.options.decimal, column.each(_unit)
    unit = Counter(units).most_common(1)[0][0]
    are_phones = column.has(r"^\+[\d ]{8,}$").any() and not column.has("^-|[.,]").any()
    if are_phones or (" " in unit and not unit.islower()):  # "5 Elm Rd" is no amount.
        return None
    if not (marks := _possible_marks(column, given or ".,")) or (units != unit).any():
        fits = max((~np.isnan(column.each(_parse, mark)) for mark in given or ".,"), key=np.sum)
        fits &= units == unit
        are_amounts = len(fits) > _FEW_CODES and column.has(r"^\d$|[.,]").any()
        are_codes = column.has(r"^0\d+$").any() and not are_amounts
        if column.nearly_all(fits | column.has(_AMOUNT)) and not are_codes:
            column.doubt_strays(fits, "numbers")
        return None
    mark = _settle_decimal(column) if marks[1:] and column.has("[.,]").any() else marks[0]
    values, wholes = column.each(_parse, mark), column.each(_parse, mark, pl.Int64)
    is_exact, is_whole = (abs(values) < _LARGEST_EXACT_WHOLE).all(), not np.isnan(wholes).any()
    if not (is_exact or is_whole) and column.has(r"^[-+]?\d+$").all():
        return None  # Codes of over 64 bits
    if not is_whole and (long := column.has(LONG)).any():
        digits = (text.rstrip("0.") for text in column.each(_parse, mark, pl.String)[long])
        if len(set(zip(values[long], digits, strict=True))) > len(set(values[long])):
            column.doubt_strays(~long, "floats, which would merge some values")
            return None
    if not given and (twins := column.has("[.,][1-9]0$")).any() and column.has(_VERSION).all():
        twins &= np.isin(values, values[column.has("[.,].$")])
        if twins.any():
            what = f"{column.place(twins)} also occurs without its last 0, as versions do"
            reading.doubt(f"{what}, so it is read as text", "give decimal to read numbers")
            return None
    if unit:
        what = f"column {column.name!r} is read as numbers in {unit!r}"
        reading.doubt(what, "give its name as text to keep it as written")
    read = column.in_rows(_parse, mark, pl.Int64) if is_whole else column.in_rows(_parse, mark)
    return read.cast(pl.Int64) if is_exact and (values == np.floor(values)).all() else read


def _possible_marks(column: Column, marks: str) -> list[str]:
    return [mark for mark in marks if not np.isnan(column.each(_parse, mark)).any()]


def _settle_decimal(column: Column) -> str:
    """The mark of a column in which each point or comma has three digits after it."""
    separator, shown = column.reading.separator, column.reading.shown & {".", ",", "lists"}
    has_comma, has_wholes = column.has(",").any(), column.has(r"^-?\d+$").any()
    marks = [mark for mark in ".," if mark in shown]
    # A workbook's own numbers have a point, and so have those that commas separate.
    marks = ["."] if separator in (",", None) and not has_comma else marks
    is_plain = separator == "," and not marks if has_comma else separator != ";" or marks
    if len(marks) != 1 and not is_plain:
        what = f"{column.place(column.has('[.,]'))} may have a decimal mark or one for thousands"
        raise InputError(f"{what}; give decimal")
    mark = "," if marks == [","] else "."
    is_doubtful = not marks if has_comma else shown - {"."} or (has_wholes and not shown)
    # Whoever writes 1.200 for a fraction would also write 7.000.
    if is_doubtful and not (mark == "," and has_wholes and column.has("[.]..0$").any()):
        role = "one between thousands" if has_comma or mark == "," else "a decimal mark"
        what = f"{column.place(column.has('[.,]'))} is read with its mark as {role}"
        column.reading.doubt(what, "give decimal to change that")
    return mark


def _unit(text: pl.Series) -> pl.Series:
    return text.str.replace(_DIGITS, "").str.strip_chars("-+−－() ")


def _parse(text: pl.Series, mark: str, dtype: type[pl.DataType] = pl.Float64) -> pl.Series:
    """Null where a value is no number with this decimal mark. Leading zeros make a code."""
    if text.str.contains("[^-0-9.,]|.-").any():
        text = text.str.normalize("NFKC").str.replace_many(["−", "’"], ["-", "'"])
        text = text.str.replace(r"(\d[-)]?) ?[^\d\s.,+)-]\D*$", "$1").str.replace(_CURRENCY, "")
        text = text.str.replace(r"^\((.+)\)$|^(.+)-$", "-$1$2")
    other, fraction = "," if mark == "." else ".", rf"([{mark}]\d*)?"
    groups = r"[1-9](\d?(_\d\d)+|\d?\d?(_\d{3})*)_\d{3}"  # In India by two, and then by three
    grouped = "|".join(groups.replace("_", f"[{between}]") for between in (other, " ", "'"))
    number = rf"({grouped}){fraction}|((0|[1-9]\d*){fraction}|[{mark}]\d+)(e[-+]?\d+)?|inf(inity)?"
    text = text.set(~text.str.contains(rf"(?i-u)^[-+]?({number})$"), None)
    return text.str.replace_many({mark: ".", other: "", " ": "", "'": ""}).cast(dtype, strict=False)
