"""A report of wrong cells, in groups that a person can accept or reject together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from infosift._base.words import counted
from infosift._present.html import html_paragraph, html_text
from infosift._present.page import document
from infosift._present.summary import Summary
from infosift._present.words import MISSING, probability_text

# The columns that bear on a cell, and the rows that argue against it.
Evidence: TypeAlias = tuple[tuple[str, ...], tuple[int, ...]]

_CELLS_IN_REPORT = 300
_CELLS_IN_GROUP = 10
_OTHER_COLUMNS = 40
_LONGEST = 200
_HOW_TO_ACCEPT = """<h2>How to accept findings</h2>
<p>Nothing has been changed. <code>errors.apply(data)</code>, or <code>--output</code> in the shell,
writes only the kinds that are repaired by default. The other findings may be rare but true
values.</p>
<ul><li>To write a whole kind: <code>errors.apply(data, accept="KIND")</code>, or
<code>--accept KIND</code>.</li>
<li>To choose cell by cell, take <code>errors.to_polars()</code> or save the list with
<code>--format csv</code>. Delete the lines that you reject, and edit any suggestion. Send it back
with <code>errors.apply(data, accept=reviewed)</code>, or <code>--accept-file PATH</code>.</li></ul>
<p>Below, each cell is red, with its suggestion in bold. The grey rows beneath it argue against
it, and the shaded columns bear on it. Rows count from 0.</p>"""
_STYLE = """
body { max-width: none; margin: 1.5rem; }
h2, p, li { overflow-wrap: anywhere; }
th, td { text-align: left; vertical-align: top; }
.number { text-align: right; }
.rows table { margin: 0; font-size: 0.9rem; }
.rows th { white-space: nowrap; }
.rows td { border: 0; }
.rows tbody { border-bottom: 1px solid #8886; }
.rows span { display: block; max-width: 14rem; overflow: hidden; text-overflow: ellipsis; }
.rows span { white-space: pre; }
.cell { position: sticky; left: 0; background: color-mix(in srgb, Canvas 92%, grey); }
tr:not(.witness) > td.cell { background: color-mix(in srgb, Canvas 75%, #e45756); }
.related { background: #8882; }
.witness { color: color-mix(in srgb, Canvas 40%, CanvasText); }
del, ins { display: block; white-space: pre-wrap; overflow-wrap: anywhere; }
del, ins { width: max-content; max-width: 14rem; }
del, ins { text-decoration: none; }
ins { font-weight: 600; }
ins::before { content: "→ "; }
small { display: block; width: 20rem; overflow-wrap: anywhere; }
"""


class Mark(NamedTuple):
    """A row of `Errors.to_polars`."""

    row: int
    column: str
    value: str | None
    suggestion: str | None
    probability: float
    reason: str
    kind: str
    rule: str | None


class Group(NamedTuple):
    """The `size` cells that share a kind, a rule and a column."""

    shown: list[Mark]
    size: int


def grouped(marks: Iterable[Mark]) -> list[Group]:
    """The marks come likeliest first, and so do the kinds. Each group shows some of its cells."""
    groups = defaultdict(list)
    for mark in marks:
        groups[mark.kind, mark.rule, mark.column].append(mark)
    most = min(max(_CELLS_IN_REPORT // max(len(groups), 1), 1), _CELLS_IN_GROUP)
    kinds = list(dict.fromkeys(kind for kind, *_ in groups))
    keys = sorted(groups, key=lambda key: kinds.index(key[0]))
    return [Group(_varied(groups[key], most), len(groups[key])) for key in keys]


def _varied(marks: Sequence[Mark], most: int) -> list[Mark]:
    """Each value is shown once before any is shown again."""
    seen, turns = Counter[str | None](), []
    for mark in marks:
        turns.append(seen[mark.value])
        seen[mark.value] += 1
    return [marks[at] for at in sorted(range(len(marks)), key=turns.__getitem__)[:most]]


def marked_rows_page(
    summaries: Sequence[Summary],
    groups: Sequence[Group],
    safe_kinds: Collection[str],
    evidence: Mapping[tuple[int, str], Evidence],
    context: Mapping[str, Mapping[int, str | None]],
) -> str:
    """`context` has each column's text by row. Rows and evidence that are lacking stay blank."""
    parts = [summary.html() for summary in summaries]
    if groups:
        parts += [_overview(groups, safe_kinds), _HOW_TO_ACCEPT]
    for number, (shown, size) in enumerate(groups):
        first = shown[0]
        title = f"{first.kind} in {first.column}" + (f", by {first.rule}" if first.rule else "")
        part = "" if len(shown) == size else f", of which {len(shown)} are shown"
        fate = "Repaired by default" if first.kind in safe_kinds else "Left unless accepted"
        parts += [
            f'<h2 id="group-{number}">{html_text(title)}</h2>',
            html_paragraph(f"{counted(size, 'cell')}{part}. {fate}."),
            _table(shown, evidence, context),
        ]
    return document("infosift: wrong cells", "\n".join(parts), _STYLE)


def _overview(groups: Sequence[Group], safe_kinds: Collection[str]) -> str:
    rows = []
    for number, group in enumerate(groups):
        first = group.shown[0]
        new = "" if first.suggestion is None else f" → {first.suggestion[:40] or MISSING}"
        rows.append(
            f'<tr><td><a href="#group-{number}">{html_text(first.kind)}</a></td>'
            f"<td>{_cut(first.column)}</td><td>{_cut(first.rule or '')}</td>"
            f'<td class="number">{group.size:,}</td>'
            f'<td class="number">{probability_text(first.probability)}</td>'
            f"<td>{'repaired' if first.kind in safe_kinds else 'left'}</td>"
            f"<td>{html_text((first.value or MISSING)[:40] + new)}</td></tr>"
        )
    names = ("kind", "column", "rule", "cells", "highest probability", "by default", "example")
    head = "".join(f"<th>{name}</th>" for name in names)
    return f"<div><table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"


def _table(
    marks: Sequence[Mark],
    evidence: Mapping[tuple[int, str], Evidence],
    context: Mapping[str, Mapping[int, str | None]],
) -> str:
    own = marks[0].column
    evidences = [evidence.get((mark.row, own), ((), ())) for mark in marks]
    related = [name for name in evidences[0][0] if name != own]
    others = [name for name in context if name != own and name not in related][:_OTHER_COLUMNS]

    def cells(row: int, names: Sequence[str], style: str = "") -> str:
        texts = (_cut(context[name].get(row) or "") for name in names)
        return "".join(f'<td class="{style}"><span title="{t}">{t}</span></td>' for t in texts)

    def line(row: int, cell: str, why: str = "") -> str:
        rest = cells(row, related, "related") + cells(row, others)
        start = "<tr>" if why else '<tr class="witness">'
        return f'{start}<td class="number">{row}</td>{cell}{why}{rest}</tr>'

    bodies = []
    for mark, (_, witnesses) in zip(marks, evidences, strict=True):
        new = "" if mark.suggestion is None else f"<ins>{_cut(mark.suggestion or MISSING)}</ins>"
        cell = f'<td class="cell"><del>{_cut(mark.value or MISSING)}</del>{new}</td>'
        why = f"<b>{probability_text(mark.probability)}</b> {html_text(mark.reason)}"
        why = f'<td rowspan="{1 + len(witnesses)}"><small>{why}</small></td>'
        against = "".join(line(row, cells(row, [own], "cell")) for row in witnesses)
        bodies.append(f"<tbody>{line(mark.row, cell, why)}{against}</tbody>")
    head = f'<th>row</th><th class="cell">{_cut(own)}</th><th>probability and reason</th>'
    head += "".join(f'<th class="related">{_cut(name)}</th>' for name in related)
    head += "".join(f"<th>{_cut(name)}</th>" for name in others)
    return f'<div class="rows"><table><thead><tr>{head}</tr></thead>{"".join(bodies)}</table></div>'


def _cut(text: str) -> str:
    return html_text(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")
