"""Pickles made by each release load whole, and still work."""

import dataclasses
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import infosift
from released.stored import penguins

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/discovery.pickle"))
RESULTS = ["discovery", "dependency", "explanation", "profile", "ci_test", "blanket"]


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


def load(release, name):
    return pickle.loads((release / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_has_every_field_and_prints_what_it_did(release, name):
    result = load(release, name)
    assert all(hasattr(result, field.name) for field in dataclasses.fields(result))
    printed = (release / f"{name}.txt").read_text(encoding="utf-8")
    assert set(printed.splitlines()) <= set(repr(result).splitlines())
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize("name", ["discovery", "explanation", "profile", "ci_test"])
def test_a_result_still_exports(release, name):
    assert json.loads(load(release, name).to_json())["rows"] == len(penguins())


def test_a_pickle_loads_before_infosift_is_imported(release):
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).target)"
    stored = (release / "discovery.pickle").read_bytes()
    assert b"species" in subprocess.check_output([sys.executable, "-c", script], input=stored)


def test_a_stored_set_can_be_explained(release):
    explained = infosift.explain(penguins(), load(release, "dependency"), "species")
    assert explained.cells.equals(load(release, "explanation").cells)


# scikit-learn warns of any estimator that another version of it pickled.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_fitted_selector_transforms_and_fits_again(release):
    selector, table = load(release, "selector"), penguins()
    features, kept = table.drop("species"), list(load(release, "discovery")[0].columns)
    assert selector.transform(features).columns == kept
    assert selector.fit(features, table["species"]).transform(features).columns == kept


def test_the_stored_tests_answer_new_questions(release):
    causal_learn, pgmpy = load(release, "causal_learn"), load(release, "pgmpy")
    assert causal_learn(0, 1) == 1 / 40
    assert causal_learn(1, 2, [0]) > 0.05
    assert not pgmpy("species", "island")
    assert pgmpy("island", "body_mass_g", ["species"])
