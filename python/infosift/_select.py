"""Checks the options of `select`, calls the core, and names the result."""

from collections.abc import Iterator

import numpy as np

from infosift._base.names import Names
from infosift._base.options import seconds, seed_of, whole_number
from infosift._base.words import quoted
from infosift._core import native
from infosift._core.requests import Answer
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.nulls import Nulls
from infosift._encode.recoder import Recoder
from infosift._exceptions import InputError
from infosift._prepare.prepared import prepare
from infosift._prepare.roles import MAX_COLUMNS
from infosift._read import Data
from infosift._results.model import Model
from infosift._results.selection import Selection, Suspect, Term

DEFAULTS = native.DEFAULTS["select"]
LARGEST_TERM = 3
MAX_RESAMPLES = 10_000
REASONS = {
    "copy": "it is nearly a copy of the target",
    "missing": "its pattern of missing values gives the target away",
    "identifier": "it is an identifier that carries the target",
    "row_order": "the row order carries the target",
    "equality": "whether they are equal gives the target away",
    "order": "their order, which of them is larger, gives the target away",
    "dummies": "they and the target are dummies of one category",
    "sum": "the target is their sum, or a weighted sum of them",
    "encoding": "it is a target encoding: it holds means of the target over these very rows",
}
HELD_OUT = {
    "units": "Whole groups were held out.",
    "runs": "Neighbouring rows are alike, so runs of them were held out.",
    "later_rows": "The rows are in time order, so later stretches were held out.",
}


def select(
    data: Data,
    target: Names,
    *,
    n: int | None = None,
    given: Names = (),
    max_size: int = DEFAULTS["max_size"],
    columns: Names = None,
    exclude: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    groups: str | None = None,
    weights: str | None = None,
    counts: str | None = None,
    series: bool | None = None,
    resamples: int = DEFAULTS["resamples"],
    rng: int | np.random.Generator = DEFAULTS["seed"],
    time_limit: float | None = DEFAULTS["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
) -> Selection:
    """The columns that a model of `target` needs, the most useful first, and that model.

    The target is explained by a sum of small tables, called terms. Every column, pair and triple
    is scored on what the sum still misses, so columns that act only together are found. As many
    columns are kept as lower the loss on held-out rows. The result predicts, and shows each term.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file's path.
        target: One column of classes or numbers. If it has few numbers, the evidence decides
            whether they are a scale or classes. Rows without a target are never used.
        n: Keeps the best `n` columns. By default the held-out loss decides, and on noise nothing
            is kept.
        given: Columns that are kept in any case, so that the others must add to them. They count
            towards `n`.
        max_size: The most columns in a term, from 1 to 3.
        columns: The candidates; by default all other columns.
        exclude: Columns that are no candidates.
        categorical: Columns whose values are only labels, such as classes coded by many numbers.
        numeric: Columns to take as amounts however few their values.
        nulls: A missing value is a "category" of its own, or its row is to "drop", or to "raise".
        groups: A column that names each row's unit, such as a patient or an original row. Evidence
            is then counted by unit.
        weights: A column of the rows' relative importance, as survey and class weights are.
        counts: A column that says how many observations each row stands for.
        series: Whether the rows are a time series. By default that is judged from the rows, and
            so is whether some are copies.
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
    options = {
        "n": None if n is None else min(whole_number("n", n), MAX_COLUMNS),
        "max_size": whole_number("max_size", max_size, most=LARGEST_TERM),
        "resamples": whole_number("resamples", resamples, least=0, most=MAX_RESAMPLES),
        "seed": seed_of(rng),
        "time_limit": seconds(time_limit),
    }
    prepared = prepare(
        data,
        target,
        columns=columns,
        exclude=exclude,
        given=given,
        categorical=categorical,
        numeric=numeric,
        nulls=nulls,
        weights=weights,
        counts=counts,
        groups=groups,
        series=series,
        comparable=True,
    )
    name, *others = prepared.roles.targets
    if others:
        raise InputError(f"select takes one target, not {1 + len(others)}; select for each")
    with running(threads, progress) as runner:
        found = native.select(
            runner, prepared.table, name, options | {"given": prepared.roles.given}
        )
    recoders = {one: Recoder.of(prepared.columns[one]) for one in (name, *found["columns"])}
    model = Model(name, found["model"], recoders)
    return Selection(
        columns=found["columns"],
        target=name,
        terms=tuple(Term(**term, _model=model) for term in found["terms"]),
        loss=found["loss"],
        stability=dict(found["stability"]),
        stand_ins=dict(found["stand_ins"]),
        suspects=tuple(
            Suspect(one["columns"], REASONS[one["leak"]], one["explained"])
            for one in found["suspects"]
        ),
        proven_size=found["proven_size"],
        rows=found["rows"],
        kinds=dict(found["kinds"]),
        notes=tuple(_notes(found)),
        doubts=raised(found["doubts"]),
        _curve=tuple((one["size"], one["column"], one["loss"]) for one in found["curve"]),
        _model=model,
    )


def _notes(found: Answer) -> Iterator[str]:
    if found["held_out"] != "rows":
        yield HELD_OUT[found["held_out"]]
    if names := found["clocks"]:
        yield (
            f"Of no help with later rows, so left out: {quoted(names)}. To keep one, name it in "
            "`given`."
        )
    if count := found["scanned_columns"]:
        yield f"Of the larger sets, only those of the best {count:,} or more columns were scored."
    if rows := found["scanned_rows"]:
        yield f"Sets of several columns were ranked on {rows:,} rows, and the best scored on all."
    if classes := found["merged_classes"]:
        yield f"The target's {classes:,} classes were merged into fewer; the commonest stay apart."
    if names := found["constant"]:
        yield f"Constant, so left out: {quoted(names)}."
    if names := found["id_like"]:
        yield (
            f"ID-like, so left out: {quoted(names)}. To keep one that holds numbers, name it in "
            "`numeric`."
        )
