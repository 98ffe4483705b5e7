"""The words of `--bins`."""

from contextlib import suppress
from datetime import datetime, time
from typing import Any

from infosift._encode.coder import Bins
from infosift._exceptions import InputError


def parse_bins(words: list[str] | None) -> Bins:
    if words is None or words == ["auto"]:
        return "auto"
    if words == ["none"]:
        return None
    if len(words) == 1 and words[0].isdecimal():
        return int(words[0])
    by_name: dict[str, int | list[Any]] = {}
    for word in words:
        name, equals, value = word.rpartition("=")
        if not equals:
            raise InputError(
                f"--bins takes auto, none, a count, or NAME=COUNT and NAME=EDGES; not {word!r}"
            )
        edges = [_edge(edge) for edge in value.split(",") if edge.strip()]
        by_name[name] = int(value) if value.isdecimal() else edges
    return by_name


def _edge(text: str) -> object:
    for parse in (int, float, datetime.fromisoformat, time.fromisoformat):
        with suppress(ValueError):
            return parse(text.strip())
    raise InputError(f"--bins: the edge {text!r} is not a number, nor a date or time in ISO 8601")
