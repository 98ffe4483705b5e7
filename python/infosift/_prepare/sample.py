"""The columns that a question is about, as the arrays that the core takes."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from infosift._base.names import Names, resolve
from infosift._core import native
from infosift._core.requests import Array, Arrays, Kind, RawColumn
from infosift._encode.codes import encode
from infosift._encode.column import Column, as_column
from infosift._encode.kinds import KindRule
from infosift._encode.nulls import Nulls, usable_rows
from infosift._exceptions import DistantValuesError, InputError, TiedValuesError, warn
from infosift._read import Table

FEW_ROWS = 20
FEW_UNITS = 10
_GLANCE = 32


@dataclass(frozen=True)
class Sample:
    """Numbers are floats, with NaN where missing. Categories are 32-bit labels."""

    arrays: Mapping[str, Array]
    # The name of the column that gives each row's unit, and its labels.
    groups: str | None = None
    units: Array | None = None

    @classmethod
    def load(
        cls,
        table: Table,
        names: Sequence[str],
        categorical: Names = (),
        numeric: Names = (),
        nulls: Nulls = "category",
        required: Collection[str] = (),
        groups: str | None = None,
    ) -> Self:
        rule = KindRule.of(table.names, categorical, numeric)
        loaded = table.load(list(dict.fromkeys([*names, *resolve(groups, table.names, "groups")])))
        columns = {c.name: c for c in usable_rows(list(map(as_column, loaded)), nulls, required)}
        arrays = {name: _array(columns[name], rule.kind(columns[name])) for name in names}
        return cls(arrays, groups, None if groups is None else _units(columns[groups]))

    @property
    def rows(self) -> int:
        return len(next(iter(self.arrays.values())))

    def kind(self, name: str) -> Kind:
        return "numeric" if self.arrays[name].dtype == np.float64 else "categorical"

    def numeric(self) -> list[str]:
        return [name for name in self.arrays if self.kind(name) == "numeric"]

    def pick(self, names: Sequence[str]) -> list[Array]:
        return [self.arrays[name] for name in names]

    def split(self, x: Sequence[str], y: Sequence[str], z: Sequence[str]) -> Arrays:
        return self.pick(x), self.pick(y), self.pick(z)

    def in_canonical_order(self, runner: native.Runner) -> Self:
        """The rows in an order that is the same however they came."""
        units = [] if self.units is None else [self.units]
        order = native.row_order(runner, [*self.arrays.values(), *units])
        arrays = {name: array[order] for name, array in self.arrays.items()}
        return replace(self, arrays=arrays, units=units[0][order] if units else None)

    def warn_of_doubts(self) -> None:
        numeric = self.numeric()
        if numeric and self.rows < FEW_ROWS:
            warn(f"{self.rows} rows are too few to say much about numeric columns")
        if self.units is not None and (count := int(self.units.max()) + 1) < FEW_UNITS:
            warn(f"column {self.groups!r} has only {count} units, so a test can find little")
        glances = {name: _glance(self.arrays[name]) for name in numeric}
        for a, b in itertools.combinations(numeric, 2):
            if glances[a] == glances[b] and _in_step(self.arrays[a], self.arrays[b]):
                warn(
                    f"columns {a!r} and {b!r} rise and fall exactly in step, so each holds all "
                    "the information of the other; leave one out"
                )
                return

    @contextmanager
    def naming_the_raw_column(self) -> Iterator[None]:
        """Adds a name to the core's complaints about raw values, as the core knows none."""
        try:
            yield
        except (TiedValuesError, DistantValuesError) as error:
            badness = _most_repeats if isinstance(error, TiedValuesError) else _largest
            name = max(self.numeric(), key=lambda name: badness(self.arrays[name]))
            raise InputError(f"column {name!r}: {error}") from None


def disjoint_sets(table: Table, optional: str, **sets: Names) -> list[tuple[str, ...]]:
    """Each option's columns. None may be in two, and only `optional` may be empty."""
    resolved = {option: resolve(names, table.names, option) for option, names in sets.items()}
    for option, names in resolved.items():
        if not names and option != optional:
            raise InputError(f"{option} needs at least one column")
    for a, b in itertools.combinations(resolved, 2):
        if both := set(resolved[a]) & set(resolved[b]):
            raise InputError(f"column {min(both)!r} is in both {a} and {b}; keep it in one")
    return list(resolved.values())


def check_groups(groups: str | None, series: bool, tested: Collection[str]) -> None:
    if groups is None:
        return
    if not isinstance(groups, str):
        raise InputError("groups must be the name of a column; add the groups to the table")
    if series:
        raise InputError(
            "choose groups or series, not both; groups alone allows for any order within a unit"
        )
    if groups in tested:
        raise InputError(f"column {groups!r} is the groups, so it cannot be tested too")


def _units(column: Column) -> Array:
    units = _array(column, "categorical")
    if not units.any():
        raise InputError(f"column {column.name!r} has one value, but groups needs several units")
    return units


def _array(column: Column, kind: Kind | None) -> Array:
    # With no edges, the core spends no time on bins.
    codes = encode(RawColumn(column.name, column.values, column.missing, kind, bins=()))
    if codes.kind != "numeric":
        return codes.array.astype(np.uint32, copy=False)
    values, present = column.values, column.present()
    if column.holds_ranks and len(present):
        labels = [column.label(row) for row in range(len(column))]
        least = min(label for label in labels if label is not None)
        values = np.array([0.0 if label is None else float(label - least) for label in labels])
    elif values.dtype.kind in "iu" and len(present) and np.abs(present.astype(float)).max() > 2**53:
        values = _from_the_median(values, present)
    numbers = values.astype(np.float64)
    if column.missing is not None:
        numbers[column.missing] = np.nan
    if infinite := int(np.isinf(numbers).sum()):
        raise InputError(
            f"column {column.name!r} is infinite in {infinite:,} of its rows; replace those "
            "values with nulls or numbers"
        )
    return numbers


def _from_the_median(values: NDArray[Any], present: NDArray[Any]) -> NDArray[np.float64]:
    """Timestamps and other huge integers keep their last digits, even beside a distant one."""
    median = np.partition(present, len(present) // 2)[len(present) // 2]
    distances = (np.maximum(values, median) - np.minimum(values, median)).view(np.uint64)
    floats: NDArray[np.float64] = distances.astype(np.float64)
    floats[values < median] *= -1
    return floats


def _glance(values: Array) -> bytes:
    """Equal for columns in step, and seldom otherwise."""
    first = values[:_GLANCE]
    up, down = first[1:] > first[:-1], first[1:] < first[:-1]
    return min(up.tobytes(), down.tobytes())


def _in_step(a: Array, b: Array) -> bool:
    present = ~(np.isnan(a) | np.isnan(b))
    i, j = (np.unique(values[present], return_inverse=True)[1] for values in (a, b))
    return bool(i.any() and ((i == j).all() or (i == j.max() - j).all()))


def _most_repeats(values: Array) -> float:
    return float(np.unique(values[~np.isnan(values)], return_counts=True)[1].max(initial=0))


def _largest(values: Array) -> float:
    return float(np.abs(values[~np.isnan(values)]).max(initial=0))
