"""Feature selection for scikit-learn. Needs the `sklearn` extra."""

from infosift._base.extras import require
from infosift._stored import register

require("sklearn", extra="sklearn")

from infosift.sklearn._additive import AdditiveSelector  # noqa: E402
from infosift.sklearn._dependency import DependencySelector, dependency_scores  # noqa: E402

register("AdditiveSelector", AdditiveSelector)
register("DependencySelector", DependencySelector)

__all__ = ["AdditiveSelector", "DependencySelector", "dependency_scores"]
