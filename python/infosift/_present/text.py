"""Tables for a terminal."""

import unicodedata
from collections.abc import Sequence

_BIDI_CONTROLS = frozenset(
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
)


def printable(text: str) -> str:
    """The text on one line, with whatever would steer a terminal spelled as an escape."""
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode() if _steers(char) else char for char in text
    )


def _steers(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _BIDI_CONTROLS


def display_width(text: str) -> int:
    """The terminal cells that printable text fills."""
    return len(text) if text.isascii() else sum(map(_char_width, text))


def _char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    """Formatted cells under a ruled header. `align` has one `<` or `>` for each column."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(_pad, row, widths, align)).rstrip() for row in cells)


def _pad(cell: str, width: int, side: str) -> str:
    padding = " " * (width - display_width(cell))
    return cell + padding if side == "<" else padding + cell
