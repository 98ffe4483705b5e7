"""From scikit-learn's X, y and other arguments to one table of named columns."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from infosift._base.names import unused_name
from infosift._base.options import one_of, whole_number
from infosift._base.words import quoted
from infosift._exceptions import InputError
from infosift._prepare.loading import load, opened
from infosift._read.memory import warn_of_unaligned_indexes
from infosift._read.series import as_series, is_instance
from infosift.sklearn._sparse import narrow_columns

Columns: TypeAlias = str | int | Iterable[str | int]


def is_frame(X: Any) -> bool:
    is_arrow = is_instance(X, "pyarrow", "Table", "RecordBatch")
    return is_arrow or isinstance(X, pl.DataFrame) or is_instance(X, "pandas", "DataFrame")


def checked(X: Any, *, least_rows: int, estimator: object = None) -> Any:
    """A frame, a sparse matrix or a 2-D array."""
    if isinstance(X, pl.LazyFrame):
        raise InputError("scikit-learn needs the rows of X in memory; call collect() on it first")
    if is_instance(X, "pyarrow", "Table", "RecordBatch"):
        # pandas may have stored its index there, which is no column.
        return X.select(list(opened(X).names))
    if is_frame(X):
        return X
    is_list = isinstance(X, list | tuple) and len(X) > 0
    is_stream = hasattr(X, "__arrow_c_stream__") and not hasattr(X, "dtype")
    is_dataset = is_instance(X, "pyarrow.dataset", "Dataset")
    if is_stream or is_dataset or (is_list and isinstance(X[0], Mapping)):
        return pl.DataFrame(load(X))
    if is_list:
        array = np.asarray(X)
        # Beside text, NumPy makes text of the numbers too.
        X = np.array(X, object) if array.dtype.kind in "SU" else array
    return check_array(
        X,
        accept_sparse=("csr", "csc"),
        dtype=None,
        ensure_all_finite=False,
        ensure_min_samples=least_rows,
        estimator=estimator,
    )


class Inputs:
    """The columns of X under their `names`, and after them whatever is added."""

    def __init__(self, X: Any, y: Any, exact: Collection[str] = ()) -> None:
        """A sparse matrix's columns may be held as ranks, but for the `exact` ones."""
        warn_of_unaligned_indexes([X, y])
        self.values_by_rank: dict[str, NDArray[Any]] = {}
        if issparse(X):
            self.columns, self.values_by_rank = narrow_columns(X, exact)
        else:
            self.columns = load(X)
        self.names, self.rows = tuple(self.columns), X.shape[0]
        self.targets = [self.add(series) for series in _target_columns(y)]

    def add(self, series: pl.Series) -> str:
        """Returns the name that it got."""
        name = unused_name(series.name, self.columns)
        self.columns[name] = series
        return name

    def kinds(self, categorical: Columns, numeric: Columns, target_kind: str) -> dict[str, Any]:
        """The options `categorical` and `numeric`, by name."""
        one_of("target_kind", target_kind, ("auto", "categorical", "numeric"))
        return {
            kind: self.named(given, kind) + (self.targets if kind == target_kind else [])
            for kind, given in (("categorical", categorical), ("numeric", numeric))
        }

    def rows_options(self, sample_weight: Any, groups: Any) -> dict[str, Any]:
        """Adds those that are given, and returns the options `weights` and `groups`."""
        options = {}
        if sample_weight is not None:
            weights = self._checked_weights(sample_weight)
            options["weights"] = self.add(pl.Series("sample_weight", weights))
        if groups is not None:
            options["groups"] = self.add(as_series("groups", groups))
        return options

    def _checked_weights(self, sample_weight: Any) -> NDArray[np.float64]:
        weights = np.asarray(sample_weight, np.float64)
        if weights.shape not in ((), (self.rows,)):
            raise InputError(
                f"sample_weight needs one number for each of the {self.rows:,} rows, but has "
                f"shape {weights.shape}"
            )
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("sample_weight must hold finite numbers from 0, with none missing")
        if not weights.any():
            raise InputError("sample_weight is zero in every row, so no rows are left")
        return np.full(self.rows, weights)

    def named(self, columns: Columns | None, option: str) -> list[str]:
        def name_of(column: Any) -> str:
            if isinstance(column, str):
                return column
            last = len(self.names) - 1
            return self.names[whole_number(f"a position in {option}", column, least=0, most=last)]

        if columns is None:
            return []
        if isinstance(columns, str) or not isinstance(columns, Iterable):
            return [name_of(columns)]
        return list(map(name_of, columns))


def target_name(y: Any) -> str:
    return str(getattr(y, "name", None) or "y")


def refuse_records(y: Any) -> None:
    if names := getattr(getattr(y, "dtype", None), "names", None):
        raise InputError(
            f"y holds records of {quoted(names)}, as a censored target does, and "
            "censoring is not allowed for; explain whether the event came by a fixed time instead"
        )


def _target_columns(y: Any) -> list[pl.Series]:
    refuse_records(y)
    if isinstance(y, str):
        raise InputError(f"y takes the target's values, not its name {y!r}; and X must lack them")
    is_arrow = is_instance(y, "pyarrow", "Array", "ChunkedArray")
    if is_arrow or isinstance(y, pl.Series) or is_instance(y, "pandas", "Series", "Categorical"):
        return [as_series(target_name(y), y)]
    if not is_frame(y):
        y = y.toarray() if issparse(y) else np.asarray(y, object if isinstance(y, list) else None)
        if y.ndim != 2:
            return [as_series("y", y)]
        y = {f"y{position}": column for position, column in enumerate(y.T)}
    return list(load(y).values())
