"""Other feature selectors, each run as its documentation shows, on one thread.

Their choices and CPU times are kept in `benches/out/selection.jsonl`, since Boruta takes about a
quarter of an hour. Delete that file to run them anew.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn import feature_selection
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from harness import timed
from harness.records import Records
from selection_tables import Fold

LONGEST_RANKING = 20
RECORDS = Records("selection", resume=True)


def _categories(x: pd.DataFrame) -> list[str]:
    return list(x.select_dtypes("category"))


def _as_numbers(x: pd.DataFrame) -> pd.DataFrame:
    x = x.assign(**{name: x[name].cat.codes for name in _categories(x)}).astype(float)
    return x.fillna(x.median()).fillna(0)


def boruta(fold: Fold) -> list[str]:
    from boruta import BorutaPy

    # By default a regressor tries every column at each split, which makes Boruta far slower.
    forest = (
        RandomForestClassifier(class_weight="balanced", max_depth=5)
        if fold.has_classes
        else RandomForestRegressor(max_features="sqrt", max_depth=5)
    )
    selector = BorutaPy(forest, n_estimators="auto", random_state=1)
    return list(fold.x.columns[selector.fit(_as_numbers(fold.x).values, fold.y.values).support_])


def mrmr(fold: Fold) -> list[str]:
    from mrmr.pandas import mrmr_classif, mrmr_regression

    rank = mrmr_classif if fold.has_classes else mrmr_regression
    categories = _categories(fold.x)
    x = fold.x.astype(dict.fromkeys(categories, object))
    return rank(x, fold.y, LONGEST_RANKING, cat_features=categories, n_jobs=1, show_progress=False)


def _k_best(fold: Fold, score: Callable) -> list[str]:
    scores = feature_selection.SelectKBest(score, k="all").fit(_as_numbers(fold.x), fold.y).scores_
    return list(fold.x.columns[np.argsort(-np.nan_to_num(scores), kind="stable")])


def k_best_f(fold: Fold) -> list[str]:
    kind = "classif" if fold.has_classes else "regression"
    return _k_best(fold, getattr(feature_selection, f"f_{kind}"))


def k_best_mi(fold: Fold) -> list[str]:
    kind = "classif" if fold.has_classes else "regression"
    discrete = fold.x.columns.isin(_categories(fold.x))
    score = getattr(feature_selection, f"mutual_info_{kind}")
    return _k_best(fold, partial(score, discrete_features=discrete, random_state=0))


def choice(peer: Callable[[Fold], list[str]], fold: Fold) -> tuple[list[str], float]:
    """The peer's columns, best first where it ranks them, and its CPU seconds."""

    def choose() -> tuple[list[str], float]:
        run = timed(peer, fold)
        return run.result, run.cpu

    return tuple(RECORDS.get(f"{peer.__name__}-{fold.name}", choose))
