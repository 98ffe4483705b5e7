"""The columns that a question is about, as the table that the core takes."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from infosift._base.names import Names, resolve
from infosift._core.requests import RawColumn, RawTable
from infosift._encode.nulls import Nulls, with_rows_kept
from infosift._exceptions import InputError
from infosift._prepare.loading import opened
from infosift._prepare.prepared import Prepared, prepare
from infosift._read import Data

# Only a search counts in bins, so the core need spend no time on more.
FEWEST_BINS = 2


def prepare_for_tests(data: Data, nulls: Nulls, **options: Any) -> Prepared:
    """As `prepare`, but the core drops the rows with gaps, test by test."""
    options = {"bins": FEWEST_BINS, "nulls": with_rows_kept(nulls)} | options
    prepared = prepare(data, **options)

    def with_distances(raw: RawColumn) -> RawColumn:
        """Numbers that NumPy cannot hold come as ranks, whose distances mean nothing."""
        column = prepared.columns[raw.name]
        if not (column.holds_ranks and column.ordered) or raw.kind == "categorical":
            return raw
        labels = list(map(column.label, range(len(column))))
        least = min((label for label in labels if label is not None), default=0)
        return raw._replace(
            values=np.array([0.0 if v is None else float(v - least) for v in labels])
        )

    columns = list(map(with_distances, prepared.table.columns))
    return replace(prepared, table=replace(prepared.table, columns=columns))


def question(
    data: Data, sets: dict[str, Names], nulls: Nulls, groups: str | None = None, **options: Any
) -> tuple[RawTable, list[tuple[str, ...]]]:
    """The table, and each option's columns. None may be in two, and only the last may be empty."""
    table = opened(data)
    names = {option: resolve(some, table.names, option) for option, some in sets.items()}
    *tested, given = names
    for option in tested:
        if not names[option]:
            raise InputError(f"{option} needs at least one column")
    for a, b in itertools.combinations(names, 2):
        if both := set(names[a]) & set(names[b]):
            raise InputError(f"column {min(both)!r} is in both {a} and {b}; keep it in one")
    # The units may be given too, to ask about a link within them.
    are_given = isinstance(groups, str) and groups in names[given]
    columns = [name for some in names.values() for name in some if not are_given or name != groups]
    raw = prepare_for_tests(table, nulls, columns=columns, groups=groups, **options).table
    if are_given and raw.groups:
        raw = replace(raw, columns=[*raw.columns, raw.groups])
    return raw, list(names.values())
