"""CSV that a spreadsheet can open without running any of it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain

_FORMULA_STARTS = ("=", "+", "-", "@")
_NEGATIVE = re.compile(r"-(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)?")


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Numbers keep every digit, None is empty and lists are joined. A formula gets a `'`."""
    lines = []
    for row in chain([header], rows):
        # The writer quotes only the line breaks that are in its own terminator.
        line = io.StringIO()
        csv.writer(line, lineterminator="\r\n").writerow(map(_inert, row))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _inert(value: object) -> object:
    value = ", ".join(value) if isinstance(value, list) else value
    if not isinstance(value, str) or _NEGATIVE.fullmatch(value):
        return value
    is_active = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    return "'" + value if is_active else value
