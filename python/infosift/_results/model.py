"""The model of a selection: the core's stored sum of tables, and the user's values in it."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.names import resolve, unused_name
from infosift._core import native
from infosift._core.requests import Answer
from infosift._core.running import running
from infosift._encode.column import python_values
from infosift._encode.recoder import Recoder
from infosift._encode.texts import as_text, is_text
from infosift._prepare.loading import height, load, opened
from infosift._prepare.prepared import prepare
from infosift._present.effects import Mark, Picture
from infosift._present.words import MISSING, edge_texts
from infosift._read import Data, Table
from infosift._read.series import take

OTHER = "(other)"
# A picture shows so many of a column's categories, and so many panels, those with most rows.
_MOST_BARS, _MOST_PANELS = 30, 12


@dataclass(frozen=True)
class _Side:
    """One column of a term's table. Each place has a range of values, or none for the missing."""

    least: pl.Series
    most: pl.Series
    is_ordered: bool
    is_binned: bool

    def texts(self) -> list[str]:
        values = [*python_values(self.least), *python_values(self.most)]
        distinct = [value for value in dict.fromkeys(values) if value is not None]
        short = [float(f"{v:.4g}") if isinstance(v, float) else v for v in distinct]
        shown = short if len(set(short)) == len(distinct) else distinct
        text = {None: MISSING} | dict(zip(distinct, edge_texts(shown), strict=True))
        ranges = zip(values[: len(self.most)], values[len(self.most) :], strict=True)
        return [text[a] if a == b else f"{text[a]} to {text[b]}" for a, b in ranges]


@dataclass(frozen=True, eq=False)
class Model:
    target: str
    # The fields of the crate's `Model`.
    core: Answer
    # For each of its columns and the target.
    recoders: dict[str, Recoder]

    @property
    def classes(self) -> tuple[Any, ...]:
        axis = self.core["classes"]
        return () if axis is None else tuple(python_values(self._values(axis, "most")))

    def predict(self, data: Data, threads: int | None) -> NDArray[np.float64]:
        rows, flat = self._run(native.predict, data, threads)
        axis = self.core["classes"]
        shape = (rows,) if axis is None else (rows, len(axis["most"]))
        return np.reshape(flat if rows else np.empty(0), shape)

    def contributions(self, data: Data, threads: int | None) -> pl.DataFrame:
        rows, of_terms = self._run(native.contributions, data, threads)
        parts, columns = len(self.core["intercept"]), dict[str, pl.Series]()
        for at, table in enumerate(self.core["tables"]):
            links = of_terms[at] if rows else np.empty(0)
            name = unused_name(", ".join(self._names(table)), columns)
            columns[name] = pl.Series(links if parts == 1 else links.reshape(rows, parts))
        return pl.DataFrame(columns) if columns else pl.DataFrame(height=rows)

    def _run(self, job: Any, data: Data, threads: int | None) -> tuple[int, Any]:
        are_ordered = {axis["name"]: axis["kind"] != "categorical" for axis in self.core["axes"]}
        recoders = {name: self.recoders[name] for name in are_ordered}
        # A file's labels such as 007 or NA stay the text that they were.
        texts = {
            n: {*r.labels.values()} for n, r in recoders.items() if r.labels and is_text(r.sample)
        }
        table = opened(data, texts)
        new = load(table, resolve(recoders, table.names, "the model needs all its columns"))
        if not (rows := height(table, new)):
            return 0, None
        columns = {n: recoders[n].recoded(new[n], is_ordered=are_ordered[n]) for n in new}
        prepared = prepare(Table.of(columns or {"": np.zeros(rows, np.uint8)}))
        with running(threads, False) as runner:
            return rows, job(runner, prepared.table, self.core)

    def _names(self, table: Answer) -> tuple[str, ...]:
        return tuple(self.core["axes"][side["axis"]]["name"] for side in table["sides"])

    def _values(self, axis: Answer, end: str) -> pl.Series:
        return self.recoders[axis["name"]].values(axis[end], axis["origin"])

    def _side(self, side: Answer) -> _Side:
        axis, places = self.core["axes"][side["axis"]], side["places"]
        place_of, values = np.array(side["place_of_cell"]), len(axis["most"])
        firsts, lasts = np.full((2, places), -1)
        firsts[place_of[:values][::-1]] = np.arange(values)[::-1]
        lasts[place_of[:values]] = np.arange(values)
        least = take(self._values(axis, "least"), firsts)
        most = take(self._values(axis, "most"), lasts)
        if axis["kind"] != "categorical":
            is_binned = axis["kind"] == "numeric" or bool((firsts != lasts).any())
            return _Side(least, most, True, is_binned)
        if len(pooled := np.flatnonzero(np.bincount(place_of) > 1)):
            most = as_text(most).scatter(pooled, OTHER).alias(most.name)
        return _Side(most, most, False, False)

    def _term(self, columns: tuple[str, ...]) -> tuple[list[_Side], Any, Any]:
        """Its sides, its effects by place and part of the link, and its rows by place."""
        table = next(one for one in self.core["tables"] if self._names(one) == columns)
        shape = [side["places"] for side in table["sides"]]
        effects = np.reshape(table["effects"], [*shape, -1])[..., list(self.core["effect_of_part"])]
        return list(map(self._side, table["sides"])), effects, np.reshape(table["rows"], shape)

    def frame(self, columns: tuple[str, ...]) -> pl.DataFrame:
        sides, effects, rows = self._term(columns)
        *places, parts = np.indices(effects.shape).reshape(effects.ndim, -1)
        found: dict[str, Any] = {}

        def add(name: str, values: Any) -> None:
            found[unused_name(name, [*found, *columns])] = values

        for name, side, place in zip(columns, sides, places, strict=True):
            if side.is_binned:
                add(f"{name}_from", side.least[place])
            found[name] = side.most[place]
        if effects.shape[-1] > 1:
            add("class", self._values(self.core["classes"], "most")[parts])
        add("effect", effects.ravel())
        add("rows", rows[tuple(places)])
        return pl.DataFrame(found)

    def picture(self, columns: tuple[str, ...]) -> Picture:
        sides, effects, rows = self._term(columns)
        classes = list(map(str, self.classes))
        parts = classes if effects.shape[-1] > 1 else [""]
        unit = f"score of each {self.target}" if len(parts) > 1 else self.target
        unit = f"log odds of {self.target} = {classes[1]}" if len(classes) == 2 else unit
        first = sides[0]
        is_amount = first.most.dtype.is_numeric() or first.most.dtype in (pl.Date, pl.Datetime)
        if len(sides) == 1 and first.is_binned and is_amount and first.most.count() > 2:
            return Picture("curve", columns, unit, list(_curve(first, effects, parts)))

        # The column of fewest places gives the panels of a triple, and labels get the wider margin.
        by_size = sorted(range(len(sides)), key=lambda at: -rows.shape[at])
        order = [*sorted(by_size[:2], key=lambda at: sides[at].is_ordered), *by_size[2:]]
        sides, columns = [sides[at] for at in order], tuple(columns[at] for at in order)
        effects, rows = effects.transpose([*order, -1]), rows.transpose(order)
        texts, shown = [side.texts() for side in sides], []
        for at, side in enumerate(sides):
            sizes = np.moveaxis(rows, at, 0).reshape(rows.shape[at], -1).sum(axis=1)
            most = _MOST_PANELS if at == 2 else len(sizes) if side.is_ordered else _MOST_BARS
            shown.append(np.sort(np.argsort(-sizes, kind="stable")[:most]))
        if len(sides) == 1 and not first.is_ordered:
            shown[0] = shown[0][np.argsort(-effects[shown[0], 0], kind="stable")]
        marks = []
        for (part, name), places in product(enumerate(parts), product(*shown)):
            y, x, panel, *_ = *(own[at] for own, at in zip(texts, places, strict=True)), "", ""
            panel = ", ".join(filter(None, [name, panel and f"{columns[2]} = {panel}"]))
            effect = float(effects[places][part]) if rows[places] else None
            marks.append(Mark(panel, x, y, effect))
        panels = list(dict.fromkeys(mark.panel for mark in marks))[:_MOST_PANELS]
        marks = [mark for mark in marks if mark.panel in panels]
        return Picture("bars" if len(sides) == 1 else "heat", columns, unit, marks)


def _curve(side: _Side, effects: Any, parts: list[str]) -> list[Mark]:
    """Each bin at its middle. The outer ones may reach far, so they stand at their inner ends."""
    count = side.most.count()
    least, most = python_values(side.least[:count]), python_values(side.most[:count])
    inner = zip(least[1:-1], most[1:-1], strict=True)
    middles = [most[0], *(low + (high - low) / 2 for low, high in inner), least[-1], None]
    return [
        Mark(name, middles[place], "", float(effects[place, part]))
        for part, name in enumerate(parts[:_MOST_PANELS])
        for place in range(len(effects))
        if middles[place] not in (np.inf, -np.inf)
    ]
