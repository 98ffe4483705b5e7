"""A benchmark's rows as a file, and the manual's tables made from such files.

A run writes `benches/out/NAME.json`. `benches/publish.py NAME` moves it to `benches/results/`, and
fills the space between `<!-- results: NAME -->` and `<!-- end -->` in the manual.
"""

import json
import math
import numbers
import platform
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.installs import BENCHES, Install, commit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OUT = BENCHES / "out"
PUBLISHED = BENCHES / "results"
SPACE = re.compile(r"^<!-- results: (?P<name>[\w-]+) -->\n.*?^<!-- end -->$", re.M | re.S)

Row = Mapping[str, Any]


class Results:
    """One table. Each row is printed and saved as it is added, so a stopped run keeps its rows."""

    def __init__(self, name: str, baseline: Install | None = None) -> None:
        self.path = OUT / f"{name}.json"
        self.rows: list[Row] = []
        self._origin = {
            "command": _command(),
            "processor": _processor(),
            "commit": commit(),
            "baseline": baseline and baseline.commit,
        }

    def add(self, row: Row) -> None:
        """A row maps headings to text, numbers or None. Floats are shown to three digits."""
        self.rows.append({heading: _plain(value) for heading, value in row.items()})
        lines = _table(self.rows)
        print("\n".join(["", *lines]) if len(self.rows) == 1 else lines[-1], flush=True)
        OUT.mkdir(exist_ok=True)
        text = json.dumps(self._origin | {"rows": self.rows}, indent=1, ensure_ascii=False)
        self.path.write_text(text + "\n", encoding="utf-8")


def save_figure(figure: "Figure", name: str) -> None:
    OUT.mkdir(exist_ok=True)
    figure.savefig(OUT / f"{name}.png", dpi=90)
    print(f"wrote {OUT / name}.png")


def filled(page: str, folder: Path = PUBLISHED) -> str:
    """The text of a page, with each of its tables made from the file of that name."""

    def space(found: re.Match[str]) -> str:
        path = folder / f"{found['name']}.json"
        body = "No run of this benchmark has been published yet."
        if path.exists():
            body = _captioned(**json.loads(path.read_text(encoding="utf-8")))
        return f"<!-- results: {found['name']} -->\n\n{body}\n\n<!-- end -->"

    return SPACE.sub(space, page)


def _captioned(
    command: str, processor: str, commit: str, baseline: str | None, rows: Sequence[Row]
) -> str:
    beside = f", beside the baseline {baseline}" if baseline else ""
    return "\n".join([*_table(rows), "", f"From `{command}` at {commit}{beside}, on {processor}."])


def _table(rows: Sequence[Row]) -> list[str]:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    is_text = [any(isinstance(row.get(heading), str) for row in rows) for heading in headings]
    lines = [headings, *([_cell(row.get(heading)) for heading in headings] for row in rows)]
    head, *body = (f"| {' | '.join(line)} |" for line in lines)
    return [head, "".join("|---" if text else "|--:" for text in is_text) + "|", *body]


def _cell(value: Any) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:z#.3g}"
    return value.replace("|", r"\|")


def _plain(value: Any) -> Any:
    if isinstance(value, numbers.Integral | bool):
        return value if isinstance(value, bool) else int(value)
    if isinstance(value, numbers.Real):
        return None if math.isnan(value) else float(f"{value:.6g}")
    return value if value is None else str(value)


def _command() -> str:
    """The command line, without the paths of this machine."""
    script = Path(sys.argv[0]).resolve()
    name = script.relative_to(BENCHES.parent) if script.is_relative_to(BENCHES) else script.name
    words = [re.sub(r"(^|=)\.*/.*", r"\1PATH", word) for word in sys.argv[1:]]
    return shlex.join(["python", str(name), *words])


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"^model name\s*: (.*)$", info.read_text(), re.M)
    return named[1] if named else platform.processor() or platform.machine()
