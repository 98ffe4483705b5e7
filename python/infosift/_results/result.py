"""What every result offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TypeVar, overload

import polars as pl

from infosift._present.summary import Summary

_Item = TypeVar("_Item")


class Result(ABC):
    """It prints as a table, renders in a notebook, pickles, and converts to a frame and JSON."""

    @abstractmethod
    def to_polars(self) -> pl.DataFrame: ...

    @abstractmethod
    def to_json(self) -> str: ...

    @abstractmethod
    def _summaries(self) -> Sequence[Summary]: ...

    def __str__(self) -> str:
        return "\n\n".join(summary.text() for summary in self._summaries())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return "".join(summary.html() for summary in self._summaries())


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
