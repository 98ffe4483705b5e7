"""The form in which results are pickled today."""

import io
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import infosift
from infosift import _stored
from infosift._stored import migrations
from infosift.sklearn import AdditiveSelector
from released import stored

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
PYTHONS_OWN = {"builtins", "datetime", "decimal", "zoneinfo"}


@pytest.fixture(scope="module")
def everything():
    return stored.results(stored.penguins()) | stored.selectors(stored.penguins())


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        is_plain = module in PYTHONS_OWN or (module, name) == ("infosift", "_unpickle")
        assert is_plain, f"{module}.{name} is neither plain data nor in _stored.CLASSES"
        return super().find_class(module, name)


def test_a_pickle_names_one_function_and_otherwise_only_pythons_own_types(everything):
    for value in everything.values():
        again = PlainUnpickler(io.BytesIO(pickle.dumps(value))).load()
        assert (type(again), repr(again)) == (type(value), repr(value))
        if hasattr(value, "to_json"):
            assert again.to_json() == value.to_json()


def test_every_public_result_is_stored():
    public = (getattr(infosift, name) for name in infosift.__all__)
    classes = {one for one in public if isinstance(one, type) and not issubclass(one, Exception)}
    assert classes <= set(_stored.CLASSES.values())


@pytest.mark.parametrize("rows", [0, 3])
def test_a_frame_keeps_its_types_and_values(rows):
    frame = pl.concat([stored.every_type(), stored.every_type().clear(1)]).with_columns(
        named=pl.Series(["a", "b", None], dtype=pl.Categorical(pl.Categories("own", "", pl.UInt8))),
        endless=pl.Series([2**31 - 1, 0, None], dtype=pl.Int32).cast(pl.Date),
        huge=pl.Series([2**100, -1, None], dtype=pl.Int128),
        narrow=pl.Series([0.1, float("nan"), None], dtype=pl.Float32),
        names=pl.Series([["a", None], [], None]),
        nothing=None,
    )[:rows]
    assert_frame_equal(pickle.loads(pickle.dumps(_stored._plain(frame))), frame, check_exact=True)


def test_a_later_version_is_refused(everything, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(_stored, "VERSION", migrations.VERSION + 1)
        content = pickle.dumps(everything["graph"])
    with pytest.raises(infosift.InputError, match=r"version \d+ of the format.*upgrade infosift"):
        pickle.loads(content)


def test_a_step_runs_only_on_what_is_older(everything, monkeypatch):
    older, version = pickle.dumps(everything["graph"]), migrations.VERSION + 1
    monkeypatch.setattr(_stored, "VERSION", version)
    monkeypatch.setattr(migrations, "STEPS", [(version, "Edge", migrations.added(weight=1))])
    assert {edge.weight for edge in pickle.loads(older).edges} == {1}
    assert not hasattr(pickle.loads(pickle.dumps(everything["graph"])).edges[0], "weight")


def test_a_selector_loads_before_anything_is_imported(everything):
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).get_feature_names_out())"
    content = pickle.dumps(everything["selector"])
    assert b"bill_length" in subprocess.check_output([sys.executable, "-c", script], input=content)


def test_a_selector_keeps_what_scikit_learn_set_on_it():
    import sklearn

    with sklearn.config_context(enable_metadata_routing=True):
        selector = AdditiveSelector(random_state=np.random.default_rng(0))
        selector.set_output(transform="polars").set_fit_request(groups=True)
        again = pickle.loads(pickle.dumps(selector))
        assert again.get_metadata_routing().fit.requests["groups"] is True
    X = np.random.default_rng(1).normal(size=(200, 3))
    assert again.fit_transform(X, X[:, 1] > 0).columns == ["x1"]
