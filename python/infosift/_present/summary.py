"""A result as people read it: a headline, a table and notes."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from infosift._present.html import html_paragraph, html_table
from infosift._present.text import printable, text_table


@dataclass(frozen=True)
class Summary:
    headline: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    align: str = ""
    notes: Sequence[str] = ()
    # In HTML, each row ends in a bar of this length, from 0 to 1.
    bars: Sequence[float] = ()
    # Draws the SVG that HTML shows first. Text has no use for it.
    picture: Callable[[], str] | None = None

    def text(self) -> str:
        table = text_table(self.header, self.rows, self.align) if self.rows else ""
        notes = "\n".join(map(_wrapped, self.notes))
        return ("\n\n" if self.header else "\n").join(
            filter(None, [_wrapped(self.headline), table, notes])
        )

    def html(self) -> str:
        table = html_table(self.header, self.rows, self.align, self.bars) if self.rows else ""
        notes = "".join(map(html_paragraph, self.notes))
        picture = f'<div style="overflow-x:auto">{self.picture()}</div>' if self.picture else ""
        return f"{picture}<div>{html_paragraph(self.headline, strong=True)}{table}{notes}</div>"


def _wrapped(text: str) -> str:
    """A terminal would break a long line in mid-word. Files and pipes get it whole."""
    if sys.stdout is None or not sys.stdout.isatty():
        return printable(text)
    width = shutil.get_terminal_size().columns
    return textwrap.fill(printable(text), width, subsequent_indent="  ", break_on_hyphens=False)
