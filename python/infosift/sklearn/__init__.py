"""Feature selection and additive models for scikit-learn. Needs the `sklearn` extra."""

from infosift._base.extras import require
from infosift._stored import register

require("sklearn", extra="sklearn")

from infosift.sklearn._additive import (  # noqa: E402
    AdditiveClassifier,
    AdditiveRegressor,
    AdditiveSelector,
)
from infosift.sklearn._dependency import DependencySelector, dependency_scores  # noqa: E402

register("AdditiveClassifier", AdditiveClassifier)
register("AdditiveRegressor", AdditiveRegressor)
register("AdditiveSelector", AdditiveSelector)
register("DependencySelector", DependencySelector)

__all__ = [
    "AdditiveClassifier",
    "AdditiveRegressor",
    "AdditiveSelector",
    "DependencySelector",
    "dependency_scores",
]
