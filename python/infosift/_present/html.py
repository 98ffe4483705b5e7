"""Tables for a notebook or a page. Every piece of text is escaped here."""

from collections.abc import Sequence
from html import escape

from infosift._present.text import printable

_SIDES = {"<": "left", ">": "right"}
# Notebooks would typeset whatever lies between two dollar signs.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


def html_text(text: str) -> str:
    return escape(printable(text))


def html_paragraph(text: str, *, strong: bool = False) -> str:
    body = f"<strong>{html_text(text)}</strong>" if strong else html_text(text)
    return f'<p class="{_NO_MATH}">{body}</p>'


def html_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], align: str, bars: Sequence[float] = ()
) -> str:
    """Takes what `text_table` takes. Each row may end in a bar, of a length from 0 to 1."""
    ends = list(map(_bar, bars)) or [""] * len(rows)
    body = "".join(_row("td", row, align, end) for row, end in zip(rows, ends, strict=True))
    head = _row("th", header, align, "<th></th>" if bars else "")
    return f'<table class="{_NO_MATH}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def _bar(length: float) -> str:
    style = f"width:{8 * max(length, 0):.2f}em;height:0.8em;background:#4c78a8"
    return f'<td><div style="{style}"></div></td>'


def _row(tag: str, cells: Sequence[str], align: str, end: str) -> str:
    inner = "".join(
        f'<{tag} style="text-align:{_SIDES[side]}">{html_text(cell)}</{tag}>'
        for cell, side in zip(cells, align, strict=True)
    )
    return f"<tr>{inner}{end}</tr>"
