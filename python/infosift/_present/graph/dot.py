"""A graph in Graphviz's DOT language, in which any name stays text."""

from collections.abc import Sequence

from infosift._base.destination import FileKind, starts_with
from infosift._present.graph.layout import Link
from infosift._present.text import printable

_COMMENTS = rb"(?:\s|//.*|#.*|/\*(?s:.*?)\*/)*+"
_OPENING = rb'(?i:(strict\s+)?(di)?graph)(\s+(\w+|".*"))?\s*\{'
DOT = FileKind("a graph in DOT", starts_with(_COMMENTS + _OPENING))


def dot_text(names: Sequence[str], links: Sequence[Link]) -> str:
    lines = ["rankdir=LR", "node [shape=box, style=rounded]"]
    lines += (f"{_identifier(name)} [label={_label(name)}]" for name in names)
    for link in links:
        source, target = _identifier(link.source), _identifier(link.target)
        style = "" if link.directed else "dir=none, style=dashed, "
        style += f'color="{link.color}", penwidth={link.width}, tooltip={_label(link.remark)}'
        lines.append(f"{source} -> {target} [{style}]")
        # Readers of DOT ignore `dir`. A way back keeps them from taking the edge for an arrow.
        if not link.directed:
            lines.append(f"{target} -> {source} [dir=none, style=invis, constraint=false]")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _identifier(name: str) -> str:
    """Backslashes are doubled first, so that two names never become one."""
    return _quoted(printable(name.replace("\\", "\\\\")))


def _label(text: str) -> str:
    """In a label, Graphviz would expand backslashes and HTML's entities."""
    return _quoted(printable(text).replace("\\", "\\\\").replace("&", "&amp;"))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'
