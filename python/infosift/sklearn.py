"""Feature selection for scikit-learn. Needs the `sklearn` extra."""

from collections.abc import Iterable
from typing import Any, Literal, Self, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.extras import require
from infosift._base.options import one_of, whole_number
from infosift._core.requests import Kind
from infosift._encode.coder import Bins
from infosift._errors import InputError, warn
from infosift._read import open_table
from infosift._read.memory import warn_of_unaligned_indexes
from infosift._read.series import as_series, is_instance
from infosift._results.dependency import may_be_chance
from infosift._results.discovery import Discovery
from infosift._search import discover
from infosift._search.choices import Method, Score

require("sklearn", extra="sklearn")

from sklearn.base import BaseEstimator  # noqa: E402
from sklearn.feature_selection import SelectorMixin  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted, validate_data  # noqa: E402

__all__ = ["DependencySelector", "dependency_scores"]

_Columns = str | int | Iterable[str | int]


class DependencySelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the set of columns that together best determine the target.

    The set is the first that `infosift.discover` lists, so the data decide its size. Columns may
    hold text, categories, dates and missing values. Fitted on a frame, it returns frames.

    Args:
        n_sets: Keeps the columns of this many of the best sets, for a larger selection.
        criterion: `discover`'s `score`, a name that scikit-learn reserves.
        categorical, numeric: Names or positions of columns whose kind is not to be guessed.
        target_kind: "categorical" for class labels that are over 20 different numbers.
        max_size, alpha, bins, method, time_limit, threads: As for `discover`.

    Attributes:
        discovery_: The search's result. An array's columns are named `x0`, `x1`, ….
        support_: For each column, whether it is kept.

    Examples:
        >>> import infosift
        >>> from infosift.sklearn import DependencySelector
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> X, y = penguins.drop("species"), penguins["species"]
        >>> DependencySelector().fit_transform(X, y).columns
        ['island', 'bill_length_mm', 'sex']
    """

    def __init__(
        self,
        *,
        n_sets: int = 1,
        max_size: int | None = None,
        criterion: Score = "smi",
        alpha: float | Literal["auto"] = "auto",
        bins: Bins = "auto",
        categorical: _Columns = (),
        numeric: _Columns = (),
        target_kind: Kind | Literal["auto"] = "auto",
        method: Method = "exact",
        time_limit: float | None = 60,
        threads: int | None = None,
    ) -> None:
        self.n_sets = n_sets
        self.max_size = max_size
        self.criterion = criterion
        self.alpha = alpha
        self.bins = bins
        self.categorical = categorical
        self.numeric = numeric
        self.target_kind = target_kind
        self.method = method
        self.time_limit = time_limit
        self.threads = threads

    def fit(self, X: Any, y: Any) -> Self:
        """Searches `X` for the columns that determine `y`, which may have several columns."""
        n_sets = whole_number("n_sets", self.n_sets)
        one_of("criterion", self.criterion, get_args(Score))
        self._fitted_on_frame = _is_frame(X)
        X = X if self._fitted_on_frame else _as_array(X, least_rows=2, estimator=self)
        validate_data(self, X, y, skip_check_array=True)
        names, found = _search(
            X,
            y,
            self.categorical,
            self.numeric,
            self.target_kind,
            k=n_sets,
            max_size=self.max_size,
            score=self.criterion,
            alpha=self.alpha,
            bins=self.bins,
            method=self.method,
            time_limit=self.time_limit,
            threads=self.threads,
        )
        if all(map(may_be_chance, found)):
            warn("no set of columns stands out from chance, so the selection may be noise")
        kept = {name for dependency in found for name in dependency.columns}
        self.discovery_ = found
        self.support_ = np.array([name in kept for name in names])
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns, with their names, types and index."""
        positions = self.get_support(indices=True)
        X = X if _is_frame(X) else _as_array(X, least_rows=1, estimator=self)
        validate_data(self, X, reset=False, skip_check_array=True)
        if not (self._fitted_on_frame and _is_frame(X)):
            return np.asarray(X)[:, positions]
        if isinstance(X, pl.DataFrame):
            return pl.DataFrame({X.columns[at]: X.to_series(at) for at in positions})
        return X.iloc[:, positions]

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def dependency_scores(
    X: Any,
    y: Any,
    *,
    categorical: _Columns = (),
    numeric: _Columns = (),
    target_kind: Kind | Literal["auto"] = "auto",
    threads: int | None = None,
) -> NDArray[np.float64]:
    """Each column's own score for `y`, in nats: a `score_func` for `SelectKBest` and its kin.

    Constant and ID-like columns score 0. A score for single columns cannot see interactions or
    redundancy; `DependencySelector` can, and describes the options.

    Examples:
        >>> import infosift
        >>> from infosift.sklearn import dependency_scores
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> dependency_scores(penguins["island", "year"], penguins["species"]).round(2).tolist()
        [0.5, 0.0]
    """
    X = X if _is_frame(X) else _as_array(X, least_rows=2)
    options = {"k": X.shape[1], "max_size": 1, "time_limit": None, "threads": threads}
    names, found = _search(X, y, categorical, numeric, target_kind, **options)
    scores = {dependency.columns[0]: dependency.score for dependency in found}
    return np.array([scores.get(name, 0.0) for name in names])


def _is_frame(X: Any) -> bool:
    return isinstance(X, pl.DataFrame) or is_instance(X, "pandas", "DataFrame")


def _as_array(X: Any, *, least_rows: int, estimator: object = None) -> Any:
    if isinstance(X, pl.LazyFrame):
        raise InputError("scikit-learn needs the rows of X in memory; call collect() on it first")
    return check_array(
        X, dtype=None, ensure_all_finite=False, ensure_min_samples=least_rows, estimator=estimator
    )


def _search(
    X: Any, y: Any, categorical: _Columns, numeric: _Columns, target_kind: str, **options: Any
) -> tuple[tuple[str, ...], Discovery]:
    """The names of the columns of `X`, and what `discover` finds among them."""
    one_of("target_kind", target_kind, ("auto", "categorical", "numeric"))
    warn_of_unaligned_indexes([X, y])
    table = open_table(X)
    columns = dict(zip(table.names, table.load(table.names), strict=True))
    targets = []
    for series in _target_columns(y):
        name = series.name
        while name in columns:
            name += "_"
        columns[name] = series
        targets.append(name)
    for kind, given in (("categorical", categorical), ("numeric", numeric)):
        options[kind] = _names(given, table.names, kind) + (targets if kind == target_kind else [])
    return table.names, discover(columns, targets, progress=False, **options)


def _target_columns(y: Any) -> list[pl.Series]:
    if isinstance(y, str):
        raise InputError(f"y takes the target's values, not its name {y!r}; and X must lack them")
    if isinstance(y, pl.Series) or is_instance(y, "pandas", "Series", "Categorical"):
        return [as_series(str(getattr(y, "name", None) or "y"), y)]
    if not _is_frame(y):
        y = np.asarray(y, object if isinstance(y, list) else None)
        if y.ndim != 2:
            return [as_series("y", y)]
        y = {f"y{position}": column for position, column in enumerate(y.T)}
    table = open_table(y)
    return table.load(table.names)


def _names(columns: _Columns, names: tuple[str, ...], option: str) -> list[str]:
    def name_of(column: Any) -> str:
        if isinstance(column, str):
            return column
        return names[whole_number(f"a position in {option}", column, least=0, most=len(names) - 1)]

    if isinstance(columns, str) or not isinstance(columns, Iterable):
        return [name_of(columns)]
    return list(map(name_of, columns))
