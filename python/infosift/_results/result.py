"""What every result offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from typing import Any, TypeVar, overload

import polars as pl

from infosift._doubts import Doubt
from infosift._present.json import json_text
from infosift._present.summary import Summary

_Item = TypeVar("_Item")

LINES_SHOWN = 50
NAMES = pl.List(pl.String)
_DTYPES: dict[Any, Any] = {str: pl.String, bool: pl.Boolean, int: pl.Int64, float: pl.Float64}
_DTYPES |= {int | None: pl.Int64, float | None: pl.Float64, tuple[str, ...]: NAMES}


class Result(ABC):
    """It prints as a table, renders in a notebook, pickles, and converts to a frame and JSON."""

    doubts: tuple[Doubt, ...] = ()

    @abstractmethod
    def to_polars(self) -> pl.DataFrame: ...

    def to_json(self) -> str:
        """An object with every field."""
        return json_text(self)

    @abstractmethod
    def _summaries(self, most: int = LINES_SHOWN) -> Sequence[Summary]:
        """Each has at most `most` lines."""

    def __str__(self) -> str:
        return text_of(self, self._summaries())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return "".join(summary.html() for summary in with_doubts(self, self._summaries()))


def with_doubts(result: Result, summaries: Sequence[Summary]) -> list[Summary]:
    notes = [f"{doubt.kind}: {doubt.message}" for doubt in result.doubts]
    return [*summaries, Summary("Doubts", notes=notes)] if notes else [*summaries]


def text_of(result: Result, summaries: Sequence[Summary]) -> str:
    return "\n\n".join(summary.text() for summary in with_doubts(result, summaries))


def public_fields(result: object, but: Collection[str] = ()) -> dict[str, Any]:
    return {n: value for n, value in vars(result).items() if n[0] != "_" and n not in but}


def frame_of(items: Sequence[object], kind: Any, *names: str) -> pl.DataFrame:
    """A row for each item of a dataclass, with these of its fields, or else all public ones."""
    types = {field.name: field.type for field in fields(kind) if field.name[0] != "_"}
    schema = {name: _DTYPES[types[name]] for name in names or types}
    rows = ([getattr(item, name) for name in schema] for item in items)
    lists = [[list(cell) if isinstance(cell, tuple) else cell for cell in row] for row in rows]
    return pl.DataFrame(lists, schema=schema, orient="row")


class Ranking(Result, Sequence[_Item]):
    """A result that is a sequence of its `dependencies`."""

    dependencies: tuple[_Item, ...]

    def __len__(self) -> int:
        return len(self.dependencies)

    @overload
    def __getitem__(self, index: int) -> _Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[_Item, ...]: ...
    def __getitem__(self, index: int | slice) -> _Item | tuple[_Item, ...]:
        return self.dependencies[index]

    def __iter__(self) -> Iterator[_Item]:
        return iter(self.dependencies)
