"""A result as people read it: a headline, a table and notes."""

from collections.abc import Sequence
from dataclasses import dataclass

from infosift._present.html import html_paragraph, html_table
from infosift._present.text import printable, text_table


@dataclass(frozen=True)
class Summary:
    headline: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    notes: Sequence[str] = ()
    # In HTML, each row ends in a bar of this length, from 0 to 1.
    bars: Sequence[float] = ()

    def text(self) -> str:
        table = text_table(self.header, self.rows, self.align) if self.rows else ""
        notes = "\n".join(map(printable, self.notes))
        return "\n\n".join(filter(None, [printable(self.headline), table, notes]))

    def html(self) -> str:
        table = html_table(self.header, self.rows, self.align, self.bars) if self.rows else ""
        notes = "".join(map(html_paragraph, self.notes))
        return f"<div>{html_paragraph(self.headline, strong=True)}{table}{notes}</div>"
