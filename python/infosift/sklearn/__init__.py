"""Feature selection for scikit-learn. Needs the `sklearn` extra."""

from infosift._base.extras import require

require("sklearn", extra="sklearn")

from infosift.sklearn._dependency import DependencySelector, dependency_scores  # noqa: E402

__all__ = ["DependencySelector", "dependency_scores"]
