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
    for source, target, directed, remark in links:
        style = "" if directed else "dir=none, style=dashed, "
        lines.append(
            f"{_identifier(source)} -> {_identifier(target)} [{style}tooltip={_label(remark)}]"
        )
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _identifier(name: str) -> str:
    """Backslashes are doubled first, so that two names never become one."""
    return _quoted(printable(name.replace("\\", "\\\\")))


def _label(text: str) -> str:
    """In a label, Graphviz would expand backslashes and HTML's entities."""
    return _quoted(printable(text).replace("\\", "\\\\").replace("&", "&amp;"))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'
