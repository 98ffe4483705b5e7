"""The selector and the models that rest on `select`."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from infosift._core.requests import Kind
from infosift._doubts import raised
from infosift._encode.column import as_column
from infosift._encode.recoder import Recoder
from infosift._exceptions import InputError
from infosift._prepare.loading import load
from infosift._read.memory import warn_of_unaligned_indexes
from infosift._read.series import as_series
from infosift._results.selection import Selection, fitted
from infosift._select import DEFAULTS, select
from infosift.sklearn._inputs import Columns, Inputs, refuse_records, target_name
from infosift.sklearn._selector import TIME_LIMIT, OnFrames, Selector, columns_at


@dataclass(repr=False, eq=False)
class AdditiveSelector(Selector):
    """Keeps every column that adds something to a model of the target, alone or with others.

    The columns are those of `infosift.select`. They may hold text, categories, dates and missing
    values. Fitted on a frame, it returns frames; given a sparse matrix, it returns one.

    Args:
        n: The number of columns to keep. By default, the held-out loss decides.
        given: Names or positions of columns that are kept in any case.
        categorical, numeric: Names or positions of columns whose kind is not to be guessed.
        target_kind: "categorical" or "numeric". By default, up to 20 different numbers are
            tried as both, and more are amounts.
        random_state: `select`'s `rng`, which matters only with `resamples`.
        max_size, series, resamples, time_limit, threads: As for `select`.

    Attributes:
        selection_: The whole result, with its `doubts`. An array's columns are named `x0`, `x1`, ….
        support_: For each column, whether it is kept.

    Examples:
        >>> import numpy as np
        >>> from infosift.sklearn import AdditiveSelector
        >>> X = np.random.default_rng(0).normal(size=(500, 20))
        >>> y = X[:, 0] + X[:, 1] * X[:, 2] + np.random.default_rng(1).normal(size=500)
        >>> AdditiveSelector().fit(X, y).get_feature_names_out().tolist()
        ['x0', 'x1', 'x2']
    """

    n: int | None = None
    _: KW_ONLY
    given: Columns = ()
    max_size: int = DEFAULTS["max_size"]
    categorical: Columns = ()
    numeric: Columns = ()
    target_kind: Kind | Literal["auto"] = "auto"
    series: bool | None = None
    resamples: int = DEFAULTS["resamples"]
    random_state: int | np.random.Generator = DEFAULTS["seed"]
    time_limit: float | None = TIME_LIMIT
    threads: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Selects among the columns of `X`.

        `sample_weight` and `groups` hold a value for each row, and mean what `weights` and
        `groups` do in `select`.
        """
        inputs = Inputs(self._checked_for_fit(X, y), y)
        options = inputs.rows_options(sample_weight, groups)
        options |= {"resamples": self.resamples, "rng": _seed(self.random_state)}
        self.selection_ = _selected(self, inputs, self.target_kind, options)
        self.support_ = np.isin(inputs.names, self.selection_.columns)
        return self


@dataclass(repr=False, eq=False)
class _AdditiveModel(OnFrames):
    n: int | None = None
    _: KW_ONLY
    given: Columns = ()
    max_size: int = DEFAULTS["max_size"]
    categorical: Columns = ()
    numeric: Columns = ()
    series: bool | None = None
    time_limit: float | None = TIME_LIMIT
    threads: int | None = None

    def _target(self, X: Any, y: Any) -> NDArray[Any]:
        refuse_records(y)
        warn_of_unaligned_indexes([X, y])
        if isinstance(y, str):
            raise InputError(f"y takes the target's values, not its name {y!r}")
        values: NDArray[Any] = column_or_1d(y, warn=True)
        if as_column(as_series("y", values)).missing is not None:
            raise InputError("y contains NaN or other missing values; leave those rows out")
        return values

    def _fit(self, inputs: Inputs, sample_weight: Any, groups: Any, target_kind: Kind) -> None:
        options = inputs.rows_options(sample_weight, groups)
        self.selection_ = _selected(self, inputs, target_kind, options)
        self._positions = [inputs.names.index(name) for name in self.selection_.columns]

    def _predicted(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self, "selection_")
        X = self._checked_as_fitted(X)
        kept = columns_at(X, self._positions or [0])
        columns = load(kept.toarray() if issparse(kept) else kept).values()
        named = dict(zip(self.selection_.columns or [""], columns, strict=True))
        return self.selection_.predict(named, threads=self.threads)


class AdditiveClassifier(ClassifierMixin, _AdditiveModel):  # type: ignore[misc]
    """Predicts classes by a sum of small tables, each over one to three columns that it selects.

    It is the model of `infosift.select`. Columns may hold text, categories, dates and missing
    values, and need no preparation.

    Args:
        given, categorical, numeric: Names or positions of columns.
        n, max_size, series, time_limit, threads: As for `select`.

    Attributes:
        classes_: The classes, in the order of the probabilities.
        selection_: The whole result, with its `terms`, `curve` and `contributions`.

    Examples:
        >>> import infosift
        >>> from infosift.sklearn import AdditiveClassifier
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> X, y = penguins.drop("species"), penguins["species"]
        >>> AdditiveClassifier().fit(X, y).predict(X[:2]).tolist()
        ['Adelie', 'Adelie']
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`sample_weight` and `groups` mean what `weights` and `groups` do in `select`."""
        X, labels = self._checked_for_fit(X, y), self._target(X, y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        weights = np.asarray(1 if sample_weight is None else sample_weight)
        is_weighted = weights.shape == codes.shape and weights.any()
        if len(np.unique(codes[weights != 0] if is_weighted else codes)) < 2:
            raise InputError("y has one class in the rows that count, so there is none to tell")
        inputs = Inputs(X, pl.Series(target_name(y), codes))
        self._fit(inputs, sample_weight, groups, "categorical")
        model = fitted(self.selection_._model)
        # A class whose rows have no weight is not among the model's.
        self._fitted_classes = list(model.classes)
        names = as_series(model.target, self.classes_)
        model.recoders[model.target] = Recoder(names.clear(), dict(enumerate(names.to_list())))
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """One column of probabilities for each of `classes_`."""
        known = self._predicted(X)
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, self._fitted_classes] = known
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class AdditiveRegressor(RegressorMixin, _AdditiveModel):  # type: ignore[misc]
    """Predicts numbers as `AdditiveClassifier` predicts classes, and takes the same options.

    Attributes:
        selection_: The whole result, with its `terms`, `curve` and `contributions`.

    Examples:
        >>> import infosift
        >>> from infosift.sklearn import AdditiveRegressor
        >>> penguins = infosift.read_table("examples/penguins.csv").drop_nulls("body_mass_g")
        >>> X, y = penguins.drop("body_mass_g"), penguins["body_mass_g"]
        >>> AdditiveRegressor().fit(X, y).score(X, y) > 0.85
        True
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`sample_weight` and `groups` mean what `weights` and `groups` do in `select`."""
        X, values = self._checked_for_fit(X, y), self._target(X, y)
        self._fit(Inputs(X, as_series(target_name(y), values)), sample_weight, groups, "numeric")
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The expected value."""
        return self._predicted(X)


def _selected(
    own: AdditiveSelector | _AdditiveModel, inputs: Inputs, kind: str, options: dict[str, Any]
) -> Selection:
    kept = select(
        inputs.columns,
        inputs.targets,
        n=own.n,
        given=inputs.named(own.given, "given"),
        max_size=own.max_size,
        series=own.series,
        time_limit=own.time_limit,
        threads=own.threads,
        progress=False,
        **options,
        **inputs.kinds(own.categorical, own.numeric, target_kind=kind),
    )
    model = fitted(kept._model)
    # Some columns of a sparse matrix were fitted as ranks.
    for axis in model.core["axes"]:
        if (values := inputs.values_by_rank.get(name := axis["name"])) is not None:
            values = np.nan_to_num(values.astype(np.float64))
            for end in ("least", "most"):
                axis[end] = tuple(values[np.array(axis[end], int)].tolist())
            model.recoders[name] = Recoder(pl.Series(name, [], pl.Float64), None)
    if not kept.columns:
        kept = replace(kept, doubts=kept.doubts + raised([{"kind": "none_kept"}]))
    return kept


def _seed(state: Any) -> Any:
    return int(state.randint(2**31)) if isinstance(state, np.random.RandomState) else state or 0
