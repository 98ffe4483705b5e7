"""Every job answers the same however its arrays lie in memory, and however large its integers."""

import dataclasses

import numpy as np
import polars as pl
import pytest

import infosift
from infosift._core import native

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")

JOBS = {
    "select": lambda t, **o: infosift.select(t, "y", groups="unit", **o),
    "select_amount": lambda t, **o: infosift.select(t, "a", exclude="unit", **o),
    "discover": lambda t, **o: infosift.discover(t, "y", groups="unit", **o).to_polars().rows(),
    "associations": lambda t, **o: infosift.associations(t, groups="unit", **o).to_json(),
    "explain": lambda t, **o: infosift.explain(t, "a", "y", **o).explained,
    "entropy": lambda t, **o: infosift.entropy(t, "y", **o),
    "cmi": lambda t, **o: infosift.cmi(t, "z", "y", "a", **o),
    "ci_test": lambda t, **o: infosift.ci_test(t, *"zya", groups="unit", permutations=19, **o),
    "analytic": lambda t, **o: infosift.ci_test(t, *"zya", method="analytic", **o),
    "graph": lambda t, **o: infosift.learn_graph(t, exclude="unit", **o),
    "profile": lambda t, **_: infosift.profile(t, min_score=0.3),
    "errors": lambda t, **_: (
        infosift.find_errors(t, rules=[("a", "y")]).to_polars()["row"].to_list()
    ),
}
each_job = pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)


def table(shifted=lambda values: values):
    rng = np.random.default_rng(0)
    a = rng.integers(30, size=400)
    y = np.where(rng.random(400) < 0.9, a // 8, rng.integers(4, size=400))
    whole = {"a": a, "y": y, "unit": np.arange(400) // 2}
    return {name: shifted(values) for name, values in whole.items()} | {"z": rng.normal(y)}


def misaligned(array):
    moved = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)
    assert array.itemsize == 1 or not moved.flags.aligned
    return moved


def strided(array):
    return np.repeat(array, 2)[::2]


def everywhere(change, value):
    if isinstance(value, np.ndarray):
        return change(value)
    if dataclasses.is_dataclass(value):
        fields = {
            f.name: everywhere(change, getattr(value, f.name)) for f in dataclasses.fields(value)
        }
        return dataclasses.replace(value, **fields)
    if isinstance(value, list | tuple):
        return getattr(value, "_make", type(value))([everywhere(change, one) for one in value])
    return value


@each_job
@pytest.mark.parametrize("change", [misaligned, strided])
def test_the_bindings_take_any_array(job, change, monkeypatch):
    expected, changed = repr(job(table())), []

    def noted(array):
        changed.append(array)
        return change(array)

    for name, function in list(vars(native).items()):
        if type(function) is type(len):
            monkeypatch.setattr(native, name, lambda *a, f=function: f(*everywhere(noted, a)))
    assert repr(job(table())) == expected
    assert changed


@each_job
@pytest.mark.parametrize("categorical", [[], ["a", "y"]], ids=["guessed", "labels"])
@pytest.mark.parametrize(
    "shifted",
    [lambda v: v - 7 * 10**18, lambda v: v.astype(np.uint64) + np.uint64(2**64 - 999)],
    ids=["negative", "unsigned"],
)
def test_huge_integers_stay_apart(job, categorical, shifted):
    small, huge = (job(t, categorical=categorical) for t in (table(), table(shifted)))
    assert repr(huge) == repr(small)


def test_a_comparison_of_huge_integers_is_a_suspect():
    due, paid = 17 * 10**17 + np.random.default_rng(0).integers(100, size=(2, 1000))
    kept = infosift.select({"due": due, "paid": paid, "late": paid > due}, "late")
    assert [suspect.columns for suspect in kept.suspects] == [("due", "paid")]


def test_one_distant_integer_merges_no_others():
    near, far = (pl.DataFrame(table()) for _ in range(2))
    near[0, "a"], far[0, "a"] = -1, -(2**63)
    assert infosift.cmi(far, "a", "z") == infosift.cmi(near, "a", "z")
