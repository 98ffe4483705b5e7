"""A column of text, each of whose spellings is examined only once.

A call to Polars costs as much as a thousand cells, so short columns share their spellings.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from infosift._read.options import NEARLY_ALL, Reading


def factorize(cells: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct cells, and the position of each cell among them."""
    codes = cells.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy()
    rows = np.empty(codes.max() + 1, np.int64)
    rows[codes] = np.arange(len(codes))
    return cells.gather(rows), codes


class Spellings:
    """The distinct cells of some columns, tidied, and what has been derived from them."""

    def __init__(self, cells: pl.Series, width: int, marks: Collection[str]) -> None:
        text, codes = factorize(cells.fill_null(""))
        if text.str.contains("^ | $|[^ -~]").any():
            text = text.str.normalize("NFC").str.replace_all("[\xa0\u202f]", " ").str.strip_chars()
        self.codes, is_mark = codes.reshape(width, -1), text.is_in(list(marks))
        self.text, self.is_mark, values = text, is_mark.to_numpy(), text.set(is_mark, "")
        self.without = cache(lambda missing: text.set(text.is_in(list(missing)), None)[codes])
        self.series = cache(lambda derive, *arguments: derive(values, *arguments))
        self.cells = cache(lambda *derivation: self.series(*derivation)[codes])
        self.array = cache(lambda *derivation: self.series(*derivation).to_numpy())
        self.matches = cache(lambda pattern: values.str.contains(pattern).to_numpy())


class Column:
    """Arrays that go in or come out have an entry for each value that is no missing mark."""

    def __init__(self, name: str, spellings: Spellings, at: int, reading: Reading) -> None:
        self.name, self.spellings, self.reading = name, spellings, reading
        self.codes, self._at = spellings.codes[at], at
        met, counts = np.unique(self.codes, return_counts=True)
        is_mark = spellings.is_mark[met]
        self.values, self._counts = met[~is_mark], counts[~is_mark]
        self.marks = {spellings.text[code] for code in met[is_mark].tolist()}

    def each(self, derive: Callable[..., pl.Series], *arguments: object) -> Any:
        return self.spellings.array(derive, *arguments)[self.values]

    def has(self, pattern: str) -> Any:
        return self.spellings.matches(pattern)[self.values]

    def in_rows(self, derive: Callable[..., pl.Series], *arguments: object) -> pl.Series:
        return self.cut_from(self.spellings.cells(derive, *arguments))

    def cut_from(self, cells: pl.Series) -> pl.Series:
        return cells.slice(self._at * len(self.codes), len(self.codes))

    def nearly_all(self, chosen: np.ndarray) -> bool:
        """Whether the chosen make up nearly all the values, or nearly all the rows."""
        if len(counts := self._counts[chosen]) in (0, len(chosen)):
            return len(counts) > 0
        return bool(max(chosen.mean(), counts.sum() / self._counts.sum()) >= NEARLY_ALL)

    def place(self, chosen: np.ndarray) -> str:
        """The first of the chosen values, and where it is."""
        code = self.values[chosen.argmax()]
        row = self.reading.row_numbers[(self.codes == code).argmax()]
        return f"{self.spellings.text[int(code)]!r} (column {self.name!r}, row {row:,})"

    def doubt_strays(self, fits: np.ndarray, kind: str) -> None:
        what = f"{self.place(~fits)} does not fit a column of {kind}, so that is read as text"
        self.reading.doubt(what, "mend it, or give it as missing or the column as text")
