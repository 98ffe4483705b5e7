import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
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
    relative = {
        f"check_sample_weight_equivalence_on_{form}_data": "weights do not count rows"
        for form in ("dense", "sparse")
    }
    estimator_checks.check_estimator(DependencySelector(), expected_failed_checks=relative)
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


def test_an_arrow_table_keeps_them_too(mixed):
    table = pa.Table.from_pandas(mixed[0], preserve_index=True)
    selector = DependencySelector().fit(table, pa.array(mixed[1]))
    assert selector.transform(table).equals(table.select(["word", "level"]))
    assert list(selector.feature_names_in_) == list(mixed[0])
    assert selector.discovery_.kinds["noise"] == "numeric"
    with pytest.raises(ValueError, match="names should match"):
        selector.transform(table.select(["word", "noise", "y", "level"]))


@pytest.mark.parametrize("output", ["pandas", "pandas without pyarrow", "polars"])
@pytest.mark.parametrize("container", ["pandas", "polars", "arrow", "rows", "dicts"])
def test_types_survive_any_change_of_container(container, output, monkeypatch):
    rng = np.random.default_rng(0)
    size, a, count = rng.normal(size=600), rng.integers(0, 2, 600), rng.integers(0, 2, 600)
    frame = pl.DataFrame({"x0": size, "x1": np.where(a, "on", "off"), "x2": count})
    X = {
        "pandas": frame.to_pandas(),
        "polars": frame,
        "arrow": frame.to_arrow(),
        "rows": list(map(list, frame.rows())),
        "dicts": frame.to_dicts(),
    }[container]
    if "without" in output:
        monkeypatch.setattr(sys.modules["infosift.sklearn._selector"], "find_spec", lambda _: None)
    selector = DependencySelector().set_output(transform=output.split()[0])
    kept = selector.fit_transform(X, (size > np.median(size)) ^ a ^ count)
    assert selector.discovery_.kinds["x0"] == "numeric"
    if output == "polars":
        assert kept.equals(frame)
        assert kept.schema == frame.schema
    else:
        pd.testing.assert_frame_equal(kept, frame.to_pandas())


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_sparse_matrix_gives_what_its_dense_copy_does(form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5)) * (rng.random((2000, 5)) < [0.45, 0.3, 0.3, 0.9, 0.1])
    X[:, 1], X[::7, 0] = np.ceil(np.abs(X[:, 1])), np.nan
    y = (X[:, 0] > 0.3) ^ (X[:, 1] > 0)
    for bins in ("auto", {"x0": [-1, 0.3]}):
        dense, selector = (DependencySelector(n_sets=3, bins=bins).fit(x, y) for x in (X, form(X)))
        assert selector.discovery_ == dense.discovery_
        assert selector.discovery_[0].edges["x0"]
        np.testing.assert_array_equal(selector.transform(form(X)).toarray(), dense.transform(X))
    assert list(dependency_scores(form(X), y)) == list(dependency_scores(X, y))


def test_a_sparse_matrix_is_not_made_dense():
    X = sparse.random_array((20_000, 100), density=0.01, random_state=0).tocsr()
    y = X[:, [7]].toarray().ravel() > 0
    tracemalloc.start()
    selector = DependencySelector(max_size=1, bins=200).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(selector.get_support(indices=True)) == [7]
    assert peak < 8 * 20_000 * 100 / 2


def test_weights_are_relative(mixed):
    frame, y = mixed
    weights = np.random.default_rng(0).uniform(0, 4, len(y))
    small, large = (DependencySelector().fit(frame, y, sample_weight=weights * n) for n in (1, 900))
    assert small.discovery_ == large.discovery_
    evenly = DependencySelector().fit(frame, y, sample_weight=np.full(len(y), 1 / len(y)))
    assert evenly.discovery_ == DependencySelector().fit(frame, y).discovery_

    X = np.random.default_rng(0).integers(0, 2, (400, 2))
    is_early = np.arange(400) < 100
    y, weights = np.where(is_early, X[:, 0], X[:, 1]), np.where(is_early, 0.9, 0.01)
    assert DependencySelector(max_size=1).fit(X, y, sample_weight=weights).support_[0]
    with pytest.raises(ValueError, match="finite numbers from 0"):
        DependencySelector().fit(X, y, sample_weight=-weights)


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
