import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

import infosift
from infosift import InfosiftWarning
from infosift.sklearn import DependencySelector, dependency_scores


@pytest.fixture
def mixed():
    """The target is an interaction of a column of text with gaps and one of integer categories."""
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 2, (2, 400))
    frame = pd.DataFrame(
        {
            "noise": rng.normal(size=400),
            "word": np.where(a, "on", None),
            "y": pd.array(rng.integers(0, 3, 400), "Int64"),
            "level": pd.Categorical(b),
        },
        index=np.arange(400)[::-1],
    )
    return frame, a ^ b


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks():
    estimator_checks.check_estimator(DependencySelector())
    for check in (
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ):
        check("DependencySelector", DependencySelector())


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_pandas_frame_keeps_names_types_nulls_and_index(mixed, output):
    frame, y = mixed
    selector = DependencySelector().set_output(transform=output)
    pd.testing.assert_frame_equal(selector.fit_transform(frame, y), frame[["word", "level"]])
    assert list(selector.get_feature_names_out()) == ["word", "level"]
    assert selector.discovery_.exact


@pytest.mark.parametrize("output", ["default", "polars"])
def test_a_polars_frame_keeps_them_too(mixed, output):
    frame, y = pl.from_pandas(mixed[0]), pl.Series("word", mixed[1])
    kept = DependencySelector().set_output(transform=output).fit_transform(frame, y)
    assert kept.equals(frame["word", "level"])
    assert kept.schema == frame["word", "level"].schema


def test_a_parallel_grid_search_finds_that_both_columns_are_needed(mixed):
    model = make_pipeline(DependencySelector(), OrdinalEncoder(), DecisionTreeClassifier())
    grid = {"dependencyselector__max_size": [1, 2]}
    model.set_params(
        ordinalencoder__handle_unknown="use_encoded_value", ordinalencoder__unknown_value=-1
    )
    search = GridSearchCV(model, grid, cv=2, n_jobs=2, error_score="raise").fit(*mixed)
    assert (search.best_params_, search.best_score_) == ({"dependencyselector__max_size": 2}, 1)


def test_kinds_by_position_several_targets_and_several_sets():
    X = np.random.default_rng(0).integers(0, 30, (3000, 3))
    selector = DependencySelector(categorical=[1], target_kind="categorical").fit(X, X[:, 1])
    assert selector.discovery_.kinds == {
        "y": "categorical", "x0": "numeric", "x1": "categorical", "x2": "numeric"
    }  # fmt: skip
    assert list(selector.get_support(indices=True)) == [1]
    assert list(DependencySelector().fit(X, X[:, ::2] > 14).support_) == [True, False, True]
    assert DependencySelector(n_sets=7).fit(X, X[:, 1]).support_.all()
    with pytest.raises(ValueError, match="at most 2"):
        DependencySelector(numeric=[3]).fit(X, X[:, 1])


def test_doubts_are_voiced(mixed):
    frame, y = mixed
    with pytest.warns(InfosiftWarning, match="chance"):
        DependencySelector().fit(frame[["noise", "y"]], y)
    with pytest.warns(InfosiftWarning, match="by position"):
        assert DependencySelector().fit(frame, pd.Series(y)).support_.sum() == 2


def test_a_slip_is_named(mixed):
    frame, y = mixed
    with pytest.raises(ValueError, match="collect"):
        DependencySelector().fit(pl.LazyFrame({"a": y}), y)
    with pytest.raises(ValueError, match="not its name 'level'"):
        DependencySelector().fit(frame, "level")
    with pytest.raises(ValueError, match="criterion must be"):
        DependencySelector(criterion="mi").fit(frame, y)


def test_scores_serve_select_k_best():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(500, 3)), np.ones(500)]
    y = np.abs(X[:, 1]) > 1
    best = SelectKBest(dependency_scores, k=1).fit(X, y)
    assert list(best.get_support(indices=True)) == [1]
    assert best.scores_[1] == infosift.discover(np.c_[X, y], "x4", max_size=1)[0].score
    assert best.scores_[3] == 0
