"""Writes a command's result to standard output."""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from infosift._present.csv import csv_text
from infosift._results.result import Result, text_of

FORMATS = ("table", "csv", "json")


@dataclass(frozen=True)
class Output:
    """One result in each format: `text` for people, `header` and `rows` for CSV, and `json`.

    Only what is wanted is computed, and `page` is for `--report`. The command exits with `status`.
    """

    text: Callable[[], str]
    header: Sequence[str]
    rows: Iterable[Iterable[object]]
    json: Callable[[], str]
    page: Callable[[], str] = str
    status: int = 0


def output_of(result: Result, page: Callable[[], str] = str) -> Output:
    """The text with every line, and the rows of the result's frame."""
    frame = result.to_polars()

    def text() -> str:
        return text_of(result, result._summaries(sys.maxsize))

    return Output(text, frame.columns, frame.iter_rows(), result.to_json, page)


def write(output: Output, output_format: str) -> None:
    if output_format == "csv":
        text = csv_text(output.header, output.rows)
    else:
        text = (output.json() if output_format == "json" else output.text()) + "\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.write(text)
    sys.stdout.flush()
