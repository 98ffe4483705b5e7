"""Shares, values and bins in words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

MISSING = "(missing)"
_FEWEST_DIGITS, _ALL_DIGITS = 6, 17
_LEAST_PVALUE_SHOWN = 1e-16


def percent(share: float) -> str:
    """Only all reads as 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):z.1%}"


def pvalue_text(pvalue: float | None) -> str:
    if pvalue is None:
        return "not tested"
    return f"{pvalue:.2g}" if pvalue >= _LEAST_PVALUE_SHOWN else f"< {_LEAST_PVALUE_SHOWN:g}"


def probability_text(probability: float) -> str:
    """Nothing reads as certain."""
    return f"{min(probability, 0.99):.2f}"


def more_lines(count: int) -> list[str]:
    """The note, if any, under a table that lacks so many of its lines."""
    return [f"… and {count:,} more; to_polars() has them all."] if count > 0 else []


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def value_text(value: Any) -> str:
    return MISSING if value is None else str(value)


def edge_texts(edges: Sequence[Any]) -> list[str]:
    """The edges with as few digits as tell them apart, and no fewer than six."""
    for digits in range(_FEWEST_DIGITS, _ALL_DIGITS + 1):
        texts = [_rounded(edge, digits) if isinstance(edge, float) else str(edge) for edge in edges]
        if len(set(texts)) == len(texts):
            break
    return texts


def _rounded(number: float, digits: int) -> str:
    whole_digits = len(f"{abs(number):.0f}")
    kept = whole_digits if digits < whole_digits < _ALL_DIGITS else digits
    return f"{number:z.{kept}g}"


def bin_labels(edges: Sequence[Any]) -> list[str]:
    """One label for each bin. A bin holds its upper edge."""
    texts = edge_texts(edges)
    if not texts:
        return ["any value"]
    inner = [f"({low}, {high}]" for low, high in pairwise(texts)]
    return [f"<= {texts[0]}", *inner, f"> {texts[-1]}"]
