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


def html_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    """Takes what `text_table` takes."""
    body = "".join(_row("td", row, align) for row in rows)
    head = _row("th", header, align)
    return f'<table class="{_NO_MATH}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def _row(tag: str, cells: Sequence[str], align: str) -> str:
    inner = "".join(
        f'<{tag} style="text-align:{_SIDES[side]}">{html_text(cell)}</{tag}>'
        for cell, side in zip(cells, align, strict=True)
    )
    return f"<tr>{inner}</tr>"
