import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.utils import estimator_checks

from infosift import InfosiftWarning
from infosift.sklearn import AdditiveSelector, DependencySelector


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks():
    # These take whole weights for repeated rows, whereas ours are relative.
    failing = {
        f"check_sample_weight_equivalence_on_{kind}_data": "weights are no counts"
        for kind in ("dense", "sparse")
    }
    estimator_checks.check_estimator(AdditiveSelector(threads=1), expected_failed_checks=failing)
    for check in (
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ):
        check("AdditiveSelector", AdditiveSelector(2, threads=1))


def test_frames_arrays_and_sparse_matrices_give_one_selection():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 8)) * (rng.random((1500, 8)) < 0.4)
    y = X[:, 1] + 2 * ((X[:, 4] == 0) ^ (X[:, 6] > 0)) + rng.normal(size=1500)
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    selector = AdditiveSelector(3).fit(frame, y)
    pd.testing.assert_frame_equal(selector.transform(frame), frame[["b", "e", "g"]])
    dense = AdditiveSelector(3).fit(X, y)
    kept = selector.fit_transform(sparse.csr_array(X), y)
    assert selector.selection_.terms == dense.selection_.terms
    np.testing.assert_array_equal(kept.toarray(), X[:, [1, 4, 6]])


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_nothing_is_kept_of_repeated_noise_in_groups(output):
    rng, rows = np.random.default_rng(0), np.arange(1000) % 100
    X, y = rng.normal(size=(100, 5))[rows], rng.integers(0, 2, 100)[rows]
    selector = AdditiveSelector().set_output(transform=output)
    with pytest.warns(InfosiftWarning, match="none is kept"):
        assert selector.fit_transform(X, y, groups=rows).shape == (1000, 0)


def test_a_kept_suspect_is_a_warning():
    y = np.random.default_rng(0).integers(0, 2, 200)
    with pytest.warns(InfosiftWarning, match="leaking the target: 'x1'"):
        AdditiveSelector().fit(np.c_[y[::-1], y], y)


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("container", [pl.DataFrame, pd.DataFrame, pa.table, pa.record_batch])
@pytest.mark.parametrize("selector", [AdditiveSelector, DependencySelector])
def test_an_empty_selection_keeps_its_rows(selector, container, output):
    X = container({"a": np.arange(90) % 3, "b": np.arange(90) % 5})
    fitted = selector().set_output(transform=output).fit(X, np.arange(90) % 2)
    fitted.support_[:] = False
    assert fitted.transform(X).shape == (90, 0)
