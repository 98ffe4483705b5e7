"""Writes a command's result to standard output."""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from infosift._present.csv import csv_text


@dataclass(frozen=True)
class Output:
    """One result in each format: `text` for people, `header` and `rows` for CSV, and `json`.

    Only the format that is wanted is computed. The command exits with `status`.
    """

    text: Callable[[], str]
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    json: Callable[[], str]
    status: int = 0


def write(output: Output, output_format: str) -> None:
    if output_format == "csv":
        text = csv_text(output.header, output.rows)
    else:
        text = (output.json() if output_format == "json" else output.text()) + "\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.write(text)
    sys.stdout.flush()
