"""A report of wrong cells, each marked within its row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from infosift._base.words import counted
from infosift._present.html import html_paragraph, html_text
from infosift._present.page import document
from infosift._present.summary import Summary
from infosift._present.words import MISSING

_SURE = 0.9
_LONGEST = 200
_STYLE = """
body { max-width: none; margin: 1.5rem; }
.rows { max-height: calc(100vh - 13rem); min-height: 20rem; overflow: auto; }
.rows table { margin: 0; font-size: 0.9rem; }
.rows th, .rows td { text-align: left; vertical-align: top; }
.rows thead th { position: sticky; top: 0; z-index: 1; background: Canvas; white-space: nowrap; }
.rows tbody th { position: sticky; left: 0; background: Canvas; border-bottom-width: 1px; }
.rows td span { display: block; max-width: 14rem; overflow: hidden; text-overflow: ellipsis; }
.rows td span { white-space: pre; }
.sure { background: #e4575640; }
.unsure { background: #f2b70140; }
del, ins, small { display: block; white-space: pre-wrap; }
del, ins { width: max-content; max-width: 14rem; overflow-wrap: anywhere; }
ins { font-weight: 600; text-decoration: none; }
small { width: 22rem; overflow-wrap: anywhere; }
"""


@dataclass(frozen=True)
class Mark:
    suggestion: str | None
    probability: float
    reason: str
    kind: str
    rule: str | None


def marked_rows_page(
    summaries: Sequence[Summary],
    context: Mapping[str, Sequence[str | None]],
    marks: Mapping[int, Mapping[str, Mark]],
    rows_with_marks: int,
) -> str:
    """`context` has each column's text in the rows of `marks`, in their order."""
    head = "".join(f"<th>{html_text(name)}</th>" for name in ("row", "why", *context))
    body = "\n".join(
        f'<tr><th>{row}</th><td class="why">{"".join(map(_why, own, own.values()))}</td>'
        + "".join(_cell(texts[position], own.get(name)) for name, texts in context.items())
        + "</tr>"
        for position, (row, own) in enumerate(marks.items())
    )
    legend = (
        f"{len(marks):,} of {counted(rows_with_marks, 'row')} with marks, likeliest first. Rows "
        f"count from 0. Red cells have a probability of {_SURE} or more, and yellow ones less. "
        "A suggestion is in bold."
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"
    rows = f'{html_paragraph(legend)}<div class="rows">{table}</div>'
    overview = "".join(summary.html() for summary in summaries)
    return document("infosift: wrong cells", overview + (rows if marks else ""), _STYLE)


def _cell(text: str | None, mark: Mark | None) -> str:
    if mark is None:
        return f'<td><span title="{_cut(text or "")}">{_cut(text or "")}</span></td>'
    new = "" if mark.suggestion is None else f"<ins>{_cut(mark.suggestion or MISSING)}</ins>"
    kind = "sure" if mark.probability >= _SURE else "unsure"
    return f'<td class="{kind}"><del>{_cut(text or MISSING)}</del>{new}</td>'


def _why(name: str, mark: Mark) -> str:
    facts = "; ".join(filter(None, (mark.kind, mark.rule, probability_text(mark.probability))))
    return f"<small><b>{html_text(name)}</b> ({html_text(facts)}): {html_text(mark.reason)}</small>"


def probability_text(probability: float) -> str:
    """Nothing reads as certain."""
    return f"{min(probability, 0.99):.2f}"


def _cut(text: str) -> str:
    return html_text(text[:_LONGEST] + "…" * (len(text) > _LONGEST))
