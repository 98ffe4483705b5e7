"""Other feature selectors, each run as its documentation shows, on one thread.

Their choices and CPU times are kept in the folder that `SELECTION_CACHE` names, since Boruta takes
about a quarter of an hour. Running this file fills that folder.
"""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import feature_selection, set_config
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from selection_tables import SEEN, UNSEEN, Fold, folds

CACHE = Path(os.environ.get("SELECTION_CACHE", "target/selection"))
LONGEST_RANKING = 20


def cached(key: str, compute: Callable[[], Any]) -> Any:
    path = CACHE / f"{key}.json"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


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

    def run() -> tuple[list[str], float]:
        start = time.process_time()
        return peer(fold), time.process_time() - start

    return tuple(cached(f"{peer.__name__}-{fold.name}", run))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    set_config(skip_parameter_validation=True)
    for name in sys.argv[1:] or SEEN | UNSEEN:
        for fold in folds(name):
            for peer in (k_best_f, k_best_mi, mrmr, boruta):
                print(fold.name, peer.__name__, f"{choice(peer, fold)[1]:.1f} s", flush=True)
