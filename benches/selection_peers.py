"""The peers of `select` and of its model, each on one thread.

Their results and CPU times are kept in `benches/out/selection.jsonl`, since they take a quarter of
an hour. Delete that file to run them anew.
"""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn import linear_model, metrics
from sklearn.model_selection import train_test_split

from harness import timed
from harness.records import Records
from selection_tables import Fold

RECORDS = Records("selection", resume=True)
MOST_TREES, PATIENCE = 1000, 50
# L1 gets a dummy for each of so many categories of a column.
MOST_DUMMIES = 30
L1_STRENGTHS = np.logspace(-3, 0.5, 8)


def judged(fold: Fold, predicted: np.ndarray) -> dict[str, float]:
    """The loss is the log loss or the squared error. The score is the area under the ROC curve for
    two classes, accuracy for more, and R² for numbers."""
    y = fold.test_y
    if not fold.has_classes:
        loss, score = metrics.mean_squared_error(y, predicted), metrics.r2_score(y, predicted)
    elif predicted.shape[1] == 2:
        loss, score = metrics.log_loss(y, predicted), metrics.roc_auc_score(y, predicted[:, 1])
    else:
        loss, score = metrics.log_loss(y, predicted), np.mean(predicted.argmax(axis=1) == y)
    return {"loss": float(loss), "score": float(score)}


def _predicted(model: Any, fold: Fold, x: pd.DataFrame) -> np.ndarray:
    return model.predict_proba(x) if fold.has_classes else model.predict(x)


def _boosted(fold: Fold, x: pd.DataFrame) -> Any:
    """LightGBM at its defaults, stopped early on a fifth of the training rows."""
    kind = lightgbm.LGBMClassifier if fold.has_classes else lightgbm.LGBMRegressor
    strata = fold.y if fold.has_classes else None
    x, stop_x, y, stop_y = train_test_split(
        x, fold.y, test_size=0.2, random_state=0, stratify=strata
    )
    model = kind(n_estimators=MOST_TREES, n_jobs=1, verbose=-1, importance_type="gain")
    stop = lightgbm.early_stopping(PATIENCE, verbose=False)
    return model.fit(x, y, eval_set=[(stop_x, stop_y)], callbacks=[stop])


def boosted(fold: Fold, chosen: Iterable[str]) -> dict[str, float]:
    """LightGBM's loss, score and CPU seconds on these columns."""
    columns = list(fold.x.columns[fold.x.columns.isin(list(chosen))])

    def run() -> dict[str, float]:
        x, test_x = (
            one[columns] if columns else one[[]].assign(none=0) for one in (fold.x, fold.test_x)
        )
        fit = timed(_boosted, fold, x)
        return judged(fold, _predicted(fit.result, fold, test_x)) | {"cpu": fit.cpu}

    return RECORDS.get(
        f"boosted-{fold.name}-{hashlib.sha1(repr(columns).encode()).hexdigest()}", run
    )


def ebm(fold: Fold, bags: int) -> dict[str, float]:
    """interpret's explainable boosting machine, at its defaults but for its outer bags."""

    def run() -> dict[str, float]:
        from interpret import glassbox

        kind = "Classifier" if fold.has_classes else "Regressor"
        model = getattr(glassbox, f"ExplainableBoosting{kind}")(outer_bags=bags, n_jobs=1)
        cpu = timed(model.fit, fold.x, fold.y).cpu
        return judged(fold, _predicted(model, fold, fold.test_x)) | {"cpu": cpu}

    return RECORDS.get(f"ebm-{bags}-{fold.name}", run)


def shuffled_copies(fold: Fold) -> list[str]:
    """The columns to which LightGBM gives more gain than to a shuffled copy of each."""
    rows = np.random.default_rng(0).permutation(len(fold.x))
    copies = fold.x.iloc[rows].set_axis(fold.x.index).add_prefix("copy_")
    gains = _boosted(fold, pd.concat([fold.x, copies], axis=1)).feature_importances_
    own, of_copies = gains.reshape(2, -1)
    return list(fold.x.columns[own > of_copies])


def l1(fold: Fold) -> list[str]:
    """The columns of a linear model whose L1 penalty is chosen by three-fold cross-validation."""
    parts = {}
    for name, column in fold.x.items():
        if column.dtype == "category":
            common = column.value_counts().index[:MOST_DUMMIES]
            parts |= {(name, at): column == label for at, label in enumerate(common)}
        else:
            parts[name, 0] = column.fillna(column.median())
    x = np.nan_to_num(np.column_stack(list(parts.values())).astype(float))
    x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-12)
    if fold.has_classes:
        model = linear_model.LogisticRegressionCV(
            Cs=L1_STRENGTHS,
            cv=3,
            l1_ratios=[1],
            solver="liblinear",
            scoring="neg_log_loss",
            tol=0.01,
        )
        labels = np.unique(fold.y)
        tasks = [fold.y == label for label in labels[int(len(labels) == 2) :]]
        is_used = np.any([model.fit(x, task).coef_[0] != 0 for task in tasks], axis=0)
    else:
        is_used = linear_model.LassoCV(cv=3, alphas=30).fit(x, fold.y).coef_ != 0
    return list(dict.fromkeys(name for (name, _), used in zip(parts, is_used, strict=True) if used))


def choice(peer: Callable[[Fold], list[str]], fold: Fold) -> list[str]:
    return RECORDS.get(f"{peer.__name__}-{fold.name}", peer, fold)
