"""Checks the options of `select`, calls the core, and names the result."""

from collections.abc import Iterator

import numpy as np

from infosift._base.names import Names
from infosift._base.options import seconds, whole_number
from infosift._base.words import counted, listed
from infosift._core import native
from infosift._core.requests import RawTable
from infosift._core.running import running
from infosift._core.selecting import Selected, SelectQuery
from infosift._core.settings import seed_of
from infosift._encode.coder import Coder
from infosift._encode.column import as_column
from infosift._encode.nulls import Nulls, usable_rows
from infosift._errors import InputError, warn
from infosift._prepare.roles import MAX_COLUMNS, Roles
from infosift._read import Data, open_table
from infosift._results.selection import Selection, Suspect, Term
from infosift._search.report import warn_of_repeats
from infosift._select.labels import in_shared_units, with_shared_labels

LARGEST_TERM = 3
MAX_RESAMPLES = 10_000


def select(
    data: Data,
    target: Names,
    *,
    n: int | None = None,
    max_size: int = LARGEST_TERM,
    columns: Names = None,
    exclude: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    groups: str | None = None,
    weights: str | None = None,
    resamples: int = 0,
    rng: int | np.random.Generator = 0,
    time_limit: float | None = 60,
    threads: int | None = None,
    progress: bool | None = None,
) -> Selection:
    """The columns that a model of `target` needs, the most useful first.

    The target is explained by a sum of small tables, called terms. Every column, pair and triple
    is scored on what the sum still misses, and enters if its evidence survives the number of sets
    tried. So columns that act only together are found, and a column that adds nothing stays out.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file's path.
        target: One column of classes or numbers. Rows without a target are never used.
        n: Keeps the best `n` columns, also beyond those that have evidence. By default, the
            evidence decides, and on noise nothing is kept.
        max_size: The most columns in a term, from 1 to 3.
        columns: The candidates; by default all other columns.
        exclude: Columns that are no candidates.
        categorical: Columns whose values are only labels, such as classes coded by many numbers.
        numeric: Columns to take as amounts however few their values, such as a target from 1 to 5.
        nulls: A missing value is a "category" of its own, or its row is to "drop", or to "raise".
        groups: A column that names each row's unit, such as a patient or an original row. Evidence
            is then counted by unit.
        weights: A column of weights. Whole numbers count rows. If any is not whole, they give the
            rows' relative importance.
        resamples: Repeats the selection on this many random halves of the rows, for `stability`.
        rng: Draws those halves.
        time_limit: Seconds after which the columns so far are returned, with a warning.
        threads: By default, the cores that the process may use. The result does not depend on it.
        progress: Whether to show progress; by default on a terminal or in a notebook.

    Examples:
        >>> import infosift
        >>> import numpy as np
        >>> X = np.random.default_rng(0).integers(0, 2, (500, 20))
        >>> table = np.c_[X, X[:, 3] ^ X[:, 5] ^ X[:, 11]]
        >>> infosift.select(table, "x20").columns
        ('x3', 'x5', 'x11')
    """
    table = open_table(data)
    roles = Roles.of(table.names, target, columns, exclude, (), weights, groups)
    if len(roles.targets) > 1:
        raise InputError(f"select takes one target, not {len(roles.targets)}; select for each")
    query = SelectQuery(
        target=roles.targets[0],
        n=None if n is None else min(whole_number("n", n), MAX_COLUMNS),
        max_size=whole_number("max_size", max_size, most=LARGEST_TERM),
        groups=groups,
        weights=weights,
        resamples=whole_number("resamples", resamples, least=0, most=MAX_RESAMPLES),
        seed=seed_of(rng),
        seconds=seconds(time_limit),
    )
    coder = Coder.of(table.names, "auto", categorical, numeric)
    with running(threads, progress, "sets scored") as runner:
        loaded = in_shared_units(table.load(roles.in_use))
        used = usable_rows(list(map(as_column, loaded)), nulls, roles.targets)
        found = native.select(
            runner, RawTable(list(map(coder.raw, with_shared_labels(used)))), query
        )
    warn_of_repeats(found["repeated_share"])
    for doubt in _doubts(query, found):
        warn(doubt)
    return Selection(
        columns=tuple(found["columns"]),
        target=query.target,
        terms=tuple(Term(tuple(term[0]), *term[1:]) for term in found["terms"]),
        stability=dict(found["stability"]),
        stand_ins={name: tuple(others) for name, others in found["stand_ins"]},
        suspects=tuple(
            Suspect(tuple(names), why, share) for names, why, share in found["suspects"]
        ),
        proven_size=found["proven_size"],
        rows=found["rows"],
        kinds=dict(found["kinds"]),
        notes=tuple(_notes(found)),
    )


def _doubts(query: SelectQuery, found: Selected) -> Iterator[str]:
    if query.n is not None and len(found["columns"]) < query.n:
        usable = counted(len(found["columns"]), "usable column")
        yield f"n is more than the {usable}, so all are kept"
    if found["timed_out"]:
        done = f"covered sets of up to {counted(found['proven_size'], 'column')}"
        done += f" and {found['resamples']} of the resamples" if query.resamples else ""
        yield (
            f"the selection did not fit in its time limit of {query.seconds:g} s, and {done}; "
            "raise time_limit, or lower max_size"
        )


def _notes(found: Selected) -> Iterator[str]:
    if rows := found["scanned_rows"]:
        yield f"Sets of several columns were ranked on {rows:,} rows, and the best scored on all."
    if classes := found["merged_classes"]:
        yield f"The target's {classes:,} classes were merged into 32; the commonest stay apart."
    if names := found["constant"]:
        yield f"Constant, so left out: {listed(list(map(repr, names)))}."
    if names := found["id_like"]:
        yield (
            f"ID-like, so left out: {listed(list(map(repr, names)))}. If such a column holds "
            "numbers or dates, cast it."
        )
