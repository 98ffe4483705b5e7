"""Held-out scores of a boosted and a linear model on chosen columns.

The score is the area under the ROC curve for two classes, accuracy for more, and R² for a numeric
target.
"""

import hashlib
from collections.abc import Iterable

from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from selection_peers import RECORDS
from selection_tables import Fold

MODELS = ("boosted", "linear")


def _models(has_classes: bool) -> list:
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        remainder=make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
        sparse_threshold=0,
    )
    boosted = (LGBMClassifier if has_classes else LGBMRegressor)(n_jobs=1, verbose=-1)
    linear = LogisticRegression(max_iter=1000) if has_classes else RidgeCV()
    return [boosted, make_pipeline(encode, linear)]


def scores(fold: Fold, chosen: Iterable[str]) -> list[float]:
    """One score for each of `MODELS`."""
    columns = sorted(chosen, key=list(fold.x.columns).index)
    metric = "r2" if not fold.has_classes else "roc_auc" if fold.y.nunique() == 2 else "accuracy"
    blind = [DummyClassifier() if fold.has_classes else DummyRegressor()] * len(MODELS)

    def run() -> list[float]:
        return [
            get_scorer(metric)(
                model.fit(fold.x[columns], fold.y), fold.test_x[columns], fold.test_y
            )
            for model in (_models(fold.has_classes) if columns else blind)
        ]

    return RECORDS.get(
        f"scores-{fold.name}-{hashlib.sha1(repr(columns).encode()).hexdigest()}", run
    )
