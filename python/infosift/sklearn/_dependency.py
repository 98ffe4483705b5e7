"""The selector and the score function that rest on `discover`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, cast, get_args

import numpy as np
from numpy.typing import NDArray

from infosift._base.options import one_of, whole_number
from infosift._core.requests import Kind
from infosift._doubts import raised
from infosift._encode.coder import Bins
from infosift._results.dependency import may_be_chance
from infosift._search import discover
from infosift._search.choices import Method, Score
from infosift.sklearn._inputs import Columns, Inputs, checked
from infosift.sklearn._selector import Selector


@dataclass(repr=False, eq=False, kw_only=True)
class DependencySelector(Selector):
    """Keeps the set of columns that together best determine the target.

    The set is the first that `infosift.discover` lists, so the data decide its size. Columns may
    hold text, categories, dates and missing values. Fitted on a frame, it returns frames; given a
    sparse matrix, it returns one. A model usually wants more columns: see `AdditiveSelector`.

    Args:
        n_sets: Keeps the columns of this many of the best sets, for a larger selection.
        criterion: `discover`'s `score`, a name that scikit-learn reserves.
        categorical, numeric: Names or positions of columns whose kind is not to be guessed.
        target_kind: "categorical" for class labels that are numbers.
        max_size, alpha, bins, method, series, time_limit, threads: As for `discover`.

    Attributes:
        discovery_: The search's result and doubts. An array's columns are named `x0`, `x1`, ….
        support_: For each column, whether it is kept.

    Examples:
        >>> import infosift
        >>> from infosift.sklearn import DependencySelector
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> X, y = penguins.drop("species"), penguins["species"]
        >>> DependencySelector().fit_transform(X, y).columns
        ['island', 'bill_length_mm', 'sex']
    """

    n_sets: int = 1
    max_size: int | None = None
    criterion: Score = "smi"
    alpha: float | Literal["auto"] = "auto"
    bins: Bins = "auto"
    categorical: Columns = ()
    numeric: Columns = ()
    target_kind: Kind | Literal["auto"] = "auto"
    method: Method = "exact"
    series: bool | None = None
    time_limit: float | Literal["auto"] | None = "auto"
    threads: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Searches `X` for the columns that determine `y`, which may have several columns.

        `sample_weight` is the rows' relative importance, and `groups` names each row's unit.
        """
        n_sets = whole_number("n_sets", self.n_sets)
        one_of("criterion", self.criterion, get_args(Score))
        with_own_bins = self.bins if isinstance(self.bins, Mapping) else ()
        inputs = Inputs(self._checked_for_fit(X, y), y, with_own_bins)
        found = discover(
            inputs.columns,
            inputs.targets,
            k=n_sets,
            max_size=self.max_size,
            score=self.criterion,
            alpha=self.alpha,
            bins=self.bins,
            series=self.series,
            method=self.method,
            time_limit=self.time_limit,
            threads=self.threads,
            progress=False,
            **inputs.rows_options(sample_weight, groups),
            **inputs.kinds(self.categorical, self.numeric, self.target_kind),
        )
        if all(map(may_be_chance, found)):
            found = replace(found, doubts=found.doubts + raised([{"kind": "may_be_chance"}]))
        for edges in (cast(dict[str, Any], dependency.edges) for dependency in found):
            for name in edges.keys() & inputs.values_by_rank.keys():
                edges[name] = tuple(inputs.values_by_rank[name][list(edges[name])].tolist())
        kept = {name for dependency in found for name in dependency.columns}
        self.discovery_ = found
        self.support_ = np.array([name in kept for name in inputs.names])
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def dependency_scores(
    X: Any,
    y: Any,
    *,
    categorical: Columns = (),
    numeric: Columns = (),
    target_kind: Kind | Literal["auto"] = "auto",
    threads: int | None = None,
) -> NDArray[np.float64]:
    """Each column's own score for `y`, in nats: a `score_func` for `SelectKBest` and its kin.

    Constant and ID-like columns score 0. A score for single columns cannot see interactions or
    redundancy; `DependencySelector` can, and describes the options.

    Examples:
        >>> import infosift
        >>> from infosift.sklearn import dependency_scores
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> dependency_scores(penguins["island", "year"], penguins["species"]).round(2).tolist()
        [0.5, 0.0]
    """
    inputs = Inputs(checked(X, least_rows=2), y)
    found = discover(
        inputs.columns,
        inputs.targets,
        k=len(inputs.names),
        max_size=1,
        time_limit=None,
        threads=threads,
        progress=False,
        **inputs.kinds(categorical, numeric, target_kind),
    )
    scores = {dependency.columns[0]: dependency.score for dependency in found}
    return np.array([scores.get(name, 0.0) for name in inputs.names])
