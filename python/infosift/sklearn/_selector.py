"""What the selectors share: they hand back the kept columns with their names and types."""

from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from infosift._base.extras import require
from infosift._prepare.loading import load, opened
from infosift._read.series import is_instance
from infosift._select import DEFAULTS
from infosift.sklearn._inputs import checked, is_frame

# Whole, as stored selectors have it, or scikit-learn would print it as changed.
TIME_LIMIT = int(DEFAULTS["time_limit"])


class OnFrames(BaseEstimator):  # type: ignore[misc]
    """Takes frames as they are, with their text and gaps."""

    def _checked_for_fit(self, X: Any, y: Any) -> Any:
        X = checked(X, least_rows=2, estimator=self)
        validate_data(self, _described(X), y, skip_check_array=True)
        self._fitted_on_frame = is_frame(X)
        return X

    def _checked_as_fitted(self, X: Any) -> Any:
        X = checked(X, least_rows=1, estimator=self)
        validate_data(self, _described(X), reset=False, skip_check_array=True)
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


class Selector(SelectorMixin, OnFrames):  # type: ignore[misc]
    support_: NDArray[np.bool_]

    def transform(self, X: Any) -> Any:
        """The kept columns, with their names, types and index."""
        positions = self.get_support(indices=True).tolist()
        X = self._checked_as_fitted(X)
        own_config = getattr(self, "_sklearn_output_config", {})
        output = own_config.get("transform", get_config()["transform_output"])
        kept = columns_at(X, positions)
        if output == "default":
            is_as_fitted = self._fitted_on_frame or not is_frame(X)
            return kept if is_as_fitted else np.asarray(kept)
        # scikit-learn would convert by way of one array, in which all columns have one type.
        has_types = is_frame(X) or (not issparse(X) and X.dtype == object)
        if has_types and not positions and not is_instance(X, "pandas", "DataFrame"):
            return np.empty((len(X), 0))
        return _as_frame(kept, output) if has_types and positions else kept

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class _Header(pl.DataFrame):
    """Names in a form that every scikit-learn reads. The older ones ask `__dataframe__`."""

    def __dataframe__(self, *_: Any, **__: Any) -> Any:
        return SimpleNamespace(column_names=lambda: self.columns)


def _described(X: Any) -> Any:
    if not is_frame(X) or is_instance(X, "pandas", "DataFrame"):
        return X
    return _Header(schema=opened(X).names)


def columns_at(X: Any, positions: list[int]) -> Any:
    if isinstance(X, pl.DataFrame):
        columns = {X.columns[at]: X.to_series(at) for at in positions}
        return pl.DataFrame(columns) if columns else pl.DataFrame(height=X.height)
    if is_instance(X, "pandas", "DataFrame"):
        return X.iloc[:, positions]
    return X.select(positions) if is_frame(X) else X[:, positions]


def _as_frame(X: Any, library: str) -> Any:
    if library not in ("pandas", "polars") or is_instance(X, library, "DataFrame"):
        return X
    if library == "pandas" and is_frame(X) and find_spec("pyarrow"):
        return X.to_pandas()
    columns = load(X)
    if library == "polars":
        return pl.DataFrame(columns)
    pandas = require("pandas", extra="pandas")
    frame = pandas.DataFrame({name: column.to_numpy() for name, column in columns.items()})
    labelled = (name for name, c in columns.items() if c.dtype in (pl.Categorical, pl.Enum))
    return frame.astype(dict.fromkeys(labelled, "category"))
