"""Known truths in real tables, which keep the ties, skew, gaps and order that generators lack."""

import string
from collections.abc import Sequence

import numpy as np
import polars as pl

Cell = tuple[int, str]
ROWS_PER_KEY = 5


def shuffled(
    table: pl.DataFrame, name: str, rng: np.random.Generator, within: Sequence[str] = ()
) -> pl.DataFrame:
    """Shuffles one column among the rows that agree on `within`.

    Given those columns, any link that is found to it is false.
    """
    strata = np.zeros(table.height)
    if within:
        strata = table.select(pl.struct(within).rank("dense")).to_series().to_numpy()
    rows = np.empty(table.height, int)
    rows[np.argsort(strata, kind="stable")] = np.lexsort((rng.random(table.height), strata))
    return table.with_columns(table[name].gather(rows))


def unrelated(table: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Shuffles each column on its own, so that every link is false."""
    return pl.DataFrame([column.gather(rng.permutation(table.height)) for column in table])


def borrowed(table: pl.DataFrame, column: pl.Series) -> pl.DataFrame:
    """Adds a column of another table, and cuts the longer of the two. Both keep their order."""
    rows = min(table.height, len(column))
    return table.head(rows).with_columns(column.head(rows))


def planted(
    table: pl.DataFrame, drivers: Sequence[str], share: float, rng: np.random.Generator
) -> pl.Series:
    """A column "planted" that is a sum of effects of the drivers, and noise.

    Independent drivers explain `share` of its variance, in equal parts. A number acts through its
    rank, and a label through a value drawn for it.
    """
    signal = sum(_effect(table[name], rng) for name in drivers) * np.sqrt(share / len(drivers))
    return pl.Series("planted", signal + np.sqrt(1 - share) * rng.normal(size=table.height))


def _effect(column: pl.Series, rng: np.random.Generator) -> np.ndarray:
    if column.dtype.is_numeric():
        effect = column.rank().fill_null(strategy="mean").to_numpy()
    else:
        codes = column.cast(pl.String).rank("dense").fill_null(0).to_numpy()
        effect = rng.permutation(codes.max() + 1)[codes]
    return (effect - effect.mean()) / effect.std()


def determined(table: pl.DataFrame) -> list[str]:
    """The columns that follow exactly from one other, whose values repeat."""
    full = [column for column in table if column.null_count() < len(column) / 2]
    sizes = {column.name: column.drop_nulls().n_unique() for column in full}
    keys = [name for name, size in sizes.items() if 1 < size <= table.height / ROWS_PER_KEY]

    def holds(key: str, target: str) -> bool:
        pairs = table.select(key, target).drop_nulls().unique()
        return pairs[key].n_unique() == pairs.height

    return [y for y in keys if any(sizes[x] >= sizes[y] and x != y and holds(x, y) for x in keys)]


def _typo(value: str, _others: list[str], rng: np.random.Generator) -> str:
    at, letter = rng.integers(len(value)), rng.choice(list(string.ascii_lowercase))
    head, here, rest = value[:at], value[at], value[at + 1 :]
    middles = [letter + rest, letter + here + rest, rest, rest[:1] + here + rest[1:]]
    return head + middles[rng.integers(4)] or value


def _swap(_value: object, others: list[object], rng: np.random.Generator) -> object:
    return others[rng.integers(len(others))]


def spoil(table: pl.DataFrame, names: list[str], kind: str, rate: float = 0.02) -> pl.DataFrame:
    """Plants "typos", "swaps" or "picks" in a share of the cells of these columns.

    A swap copies another row's value. A pick takes any of the column's values alike.
    """
    rng, change = np.random.default_rng(0), _typo if kind == "typos" else _swap
    for column in table.select(names):
        if kind == "typos" and column.dtype != pl.String:
            continue
        values, present = column.to_list(), column.drop_nulls()
        others = (present.unique(maintain_order=True) if kind == "picks" else present).to_list()
        for row in np.flatnonzero(rng.random(len(values)) < rate):
            old = values[row]
            while old is not None and values[row] == old:
                values[row] = change(old, others, rng)
        table = table.with_columns(pl.Series(column.name, values, dtype=column.dtype))
    return table


WRONG_NUMBERS = ("power of ten", "placeholder", "zero", "another row's value", "swapped digits")


def with_wrong_numbers(
    table: pl.DataFrame, names: list[str], kinds: Sequence[str], rate: float = 0.01
) -> pl.DataFrame:
    """Plants some of the `WRONG_NUMBERS`, each as often, in a share of the cells of these columns.

    Whole numbers are rounded again, so that no stray decimal gives a cell away.
    """
    rng = np.random.default_rng(0)
    for column in table.select(names):
        values, present = column.to_list(), column.drop_nulls().to_numpy()
        is_whole = (present == present.round()).all()
        for row in np.flatnonzero(
            (rng.random(len(values)) < rate) & column.is_not_null().to_numpy()
        ):
            new = _wrong_number(values[row], present, rng.choice(kinds), rng)
            values[row] = round(new) if is_whole else new
        table = table.with_columns(pl.Series(column.name, values, dtype=column.dtype))
    return table


def _wrong_number(value: float, others: np.ndarray, kind: str, rng: np.random.Generator) -> float:
    digits = f"{abs(value):e}"
    return {
        "power of ten": value * rng.choice([0.01, 0.1, 10, 100]),
        "placeholder": rng.choice([-999.0, -99.0, 9999.0, 99999.0]),
        "zero": 0.0,
        "another row's value": float(rng.choice(others)),
        "swapped digits": np.sign(value) * float(f"{digits[2]}.{digits[0]}{digits[3:]}"),
    }[kind]


def flipped(column: pl.Series, rate: float = 0.05) -> pl.Series:
    """Gives a share of the rows another class, each as likely."""
    rng, classes = np.random.default_rng(0), column.unique().sort()
    codes = classes.search_sorted(column).to_numpy().astype(int)
    steps = rng.integers(1, len(classes), len(codes)) * (rng.random(len(codes)) < rate)
    return classes.gather((codes + steps) % len(classes))


def differences(one: pl.DataFrame, other: pl.DataFrame) -> set[Cell]:
    """The row and the column of each cell in which two tables differ."""
    return {
        (row, a.name) for a, b in zip(one, other, strict=True) for row in a.ne_missing(b).arg_true()
    }
