"""The selector that rests on `select`."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np

from infosift._core.requests import Kind
from infosift._doubts import raised
from infosift._select import DEFAULTS, select
from infosift.sklearn._inputs import Columns, Inputs
from infosift.sklearn._selector import TIME_LIMIT, Selector


class AdditiveSelector(Selector):
    """Keeps every column that adds something to a model of the target, alone or with others.

    The columns are those of `infosift.select`. They may hold text, categories, dates and missing
    values. Fitted on a frame, it returns frames; given a sparse matrix, it returns one.

    Args:
        n: The number of columns to keep. By default, the evidence decides.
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

    def __init__(
        self,
        n: int | None = None,
        *,
        max_size: int = DEFAULTS["max_size"],
        categorical: Columns = (),
        numeric: Columns = (),
        target_kind: Kind | Literal["auto"] = "auto",
        series: bool | None = None,
        resamples: int = DEFAULTS["resamples"],
        random_state: int | np.random.Generator = DEFAULTS["seed"],
        time_limit: float | None = TIME_LIMIT,
        threads: int | None = None,
    ) -> None:
        self.n = n
        self.max_size = max_size
        self.categorical = categorical
        self.numeric = numeric
        self.target_kind = target_kind
        self.series = series
        self.resamples = resamples
        self.random_state = random_state
        self.time_limit = time_limit
        self.threads = threads

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Selects among the columns of `X`.

        `sample_weight` and `groups` hold a value for each row, and mean what `weights` and
        `groups` do in `select`.
        """
        inputs = Inputs(self._checked_for_fit(X, y), y)
        kept = select(
            inputs.columns,
            inputs.targets,
            n=self.n,
            max_size=self.max_size,
            series=self.series,
            resamples=self.resamples,
            rng=_seed(self.random_state),
            time_limit=self.time_limit,
            threads=self.threads,
            progress=False,
            **inputs.rows_options(sample_weight, groups),
            **inputs.kinds(self.categorical, self.numeric, self.target_kind),
        )
        if not kept.columns:
            kept = replace(kept, doubts=kept.doubts + raised([{"kind": "none_kept"}]))
        self.selection_ = kept
        self.support_ = np.isin(inputs.names, kept.columns)
        return self


def _seed(state: Any) -> Any:
    return int(state.randint(2**31)) if isinstance(state, np.random.RandomState) else state or 0
