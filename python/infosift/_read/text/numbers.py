"""Numbers as people write them."""

import re

import polars as pl

_CURRENCY = "[$€£¥₹]"
_UNIT = re.compile(
    rf"[-+(]?(?P<before>{_CURRENCY})?[-+(\d., ']*\d[-)]?(?P<after> ?[^\d\s.,+)-]\D*)?"
)
_LEADING_ZERO = "^[-+]?0[0-9]"
_LARGEST_EXACT_WHOLE = 2**53
_FIRST_VALUES = 64


def _pattern(decimal: str, grouping: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}([{grouping} '][0-9]{{3}})+"
    lakhs = f"[1-9][0-9]?([{grouping}][0-9]{{2}})+[{grouping}][0-9]{{3}}"
    plain = f"([0-9]+[{decimal}]?[0-9]*|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"
    return f"^[-+]?(({grouped}|{lakhs})([{decimal}][0-9]*)?|{plain}|(?i:inf|infinity))$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def are_codes(text: pl.Series) -> bool:
    """Whether digits would be lost by reading the values as numbers."""
    return bool(text.str.contains(_LEADING_ZERO).any())


def unit_of(value: str) -> tuple[str, str]:
    """The currency sign before a number and the unit after it."""
    match = _UNIT.fullmatch(value)
    return (match["before"] or "", match["after"] or "") if match else ("", "")


def bare(text: pl.Series) -> pl.Series:
    """The values with a plain minus sign, and without a unit if all have the same."""
    text = text.str.normalize("NFKC").str.replace_many(["−", "’"], ["-", "'"])
    before, after = unit_of(text[0])
    if before and text.str.contains(before, literal=True).all():
        text = text.str.replace(before, "", literal=True).str.strip_chars()
    if after and text.str.ends_with(after).all():
        text = text.str.strip_suffix(after)
    return text.str.replace(r"^\((.+)\)$", "-$1").str.replace(r"^(.+)-$", "-$1")


def decimal_marks(text: pl.Series) -> list[str]:
    """The marks under which every value is a number."""
    return [mark for mark, pattern in PATTERNS.items() if text.str.contains(pattern).all()]


def parse_numbers(text: pl.Series, decimal: str) -> pl.Series | None:
    grouping = ",' " if decimal == "." else ".' "
    return plain_numbers(text.str.replace_all(f"[{grouping}]", "").str.replace(",", "."))


def plain_numbers(text: pl.Series) -> pl.Series | None:
    """Integers if all are whole, or else floats. None if some are neither, or are long codes."""
    if text.head(_FIRST_VALUES).cast(pl.Int64, strict=False).null_count() == (
        text.head(_FIRST_VALUES).null_count()
    ):
        whole = text.cast(pl.Int64, strict=False)
        if whole.null_count() == text.null_count():
            return whole
    real = text.cast(pl.Float64, strict=False)
    if real.null_count() > text.null_count():
        return None
    if real.is_nan().any():
        return plain_numbers(text.set(real.is_nan(), None))
    if (real.abs() < _LARGEST_EXACT_WHOLE).all():
        return real.cast(pl.Int64) if (real.floor() == real).all() else real
    return None if text.str.contains("^[-+]?[0-9]+$").all() else real
