import json
import math
import warnings

import numpy as np
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning, cmi, entropy

ESTIMATORS = ["auto", "cmih", "fp", "ms", "ravk", "lh"]
GAUSSIAN = -math.log(0.64) / 2
RULES = {
    "cmih_raw": ("cmih", None),
    "cmih_ranks": ("cmih", "rank"),
    "ms": ("ms", None),
    "ravk": ("ravk", None),
    "fp": ("fp", None),
}


def correlated(n=2000):
    rng = np.random.default_rng(1)
    x, noise, z = rng.normal(size=(3, n))
    return {"x": x, "y": 0.6 * x + 0.8 * noise, "z": z, "level": rng.integers(3, size=n)}


@pytest.mark.filterwarnings("ignore:.*share their categories")
def test_the_papers_rule_gives_the_authors_values(reference_data):
    folder = reference_data / "mixed"
    checked = 0
    for case in json.loads((folder / "expected.json").read_text())["cases"]:
        question = pl.read_csv(folder / case["file"]), case["x"], case["y"], case["z"]
        for rule in RULES.keys() & case["values"].keys():
            options = dict(zip(("estimator", "transform"), RULES[rule], strict=True))
            found = cmi(*question, neighbors=0.1, categorical=case["qualitative"], **options)
            assert found == pytest.approx(case["values"][rule], abs=1e-9), (case["file"], rule)
            checked += 1
    assert checked == 46


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_each_estimator_nears_the_closed_forms(estimator):
    options = {"estimator": estimator, "transform": None}
    assert cmi(correlated(), "x", "y", **options) == pytest.approx(GAUSSIAN, abs=0.08)
    rng = np.random.default_rng(2)
    x = rng.integers(5, size=2000)
    found = cmi({"x": x, "y": rng.uniform(x, x + 2)}, "x", "y", **options)
    assert found == pytest.approx(math.log(5) - 0.8 * math.log(2), abs=0.1)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_order_and_scale_change_nothing(estimator):
    data = correlated(300)
    data["x"] = data["x"].round(1)
    found = cmi(data, "x", "y", ["z", "level"], estimator=estimator)
    assert cmi(data, "y", "x", ["level", "z"], estimator=estimator) == found
    scaled = data | {"x": data["x"] * 1e300, "y": np.exp(data["y"]) * 1e-300}
    assert cmi(scaled, "x", "y", ["z", "level"], estimator=estimator) == found


@pytest.mark.parametrize("seed", range(6))
def test_shuffling_the_rows_changes_nothing(seed):
    data = correlated(150)
    table = pl.DataFrame(data | {"tied": data["z"].round(1), "cycle": np.arange(150) % 25})
    table = table.with_columns(gaps=pl.when(pl.col.z > -1).then("y"), word=pl.col.level.cast(str))

    def results(table):
        sets = [("x", "y", None), ("tied", "gaps", "word"), ("cycle", "word", None)]
        return [
            *(cmi(table, *some, estimator=name) for some in sets for name in ESTIMATORS),
            *(entropy(table, [x, y], given=z) for x, y, z in sets),
            entropy(table, "tied"),
        ]

    assert results(table.sample(fraction=1, shuffle=True, seed=seed)) == results(table)


def test_swapping_changes_nothing_where_two_rows_mirror_each_other():
    data = correlated(200)
    x, y = (data[name].argsort().argsort() for name in "xy")
    mirrored = {"x": np.r_[x, 300, 301], "y": np.r_[y, 301, 300]}
    assert cmi(mirrored, "x", "y") == cmi(mirrored, "y", "x")


@pytest.mark.parametrize(("spoil", "truth"), [(np.round, 0.183), (lambda v: v.clip(0), 0.153)])
def test_ties_keep_the_information_and_raw_ties_name_the_column(spoil, truth):
    data = {name: spoil(correlated()[name]) for name in "xy"}
    assert cmi(data, "x", "y", numeric=["x", "y"]) == pytest.approx(truth, abs=0.05)
    with pytest.raises(ValueError, match=r"column 'y'.*default transform"):
        cmi(data | {"x": correlated()["x"]}, "x", "y", numeric="y", transform=None)


def test_entropy_is_on_the_datas_scale():
    data, normal = correlated(5000), math.log(2 * math.pi * math.e) / 2
    assert entropy(data, "x") == pytest.approx(normal, abs=0.04)
    assert entropy(data, "y", given="x") == pytest.approx(normal - GAUSSIAN, abs=0.05)
    assert entropy({"x": data["x"].round(1)}, "x") == pytest.approx(normal, abs=0.04)
    scaled = entropy(data | {"x": data["x"] * 1e200}, ["x", "y"])
    assert scaled == pytest.approx(entropy(data, ["x", "y"]) + math.log(1e200))
    assert entropy({"coin": list("abab")}, "coin", base=2) == pytest.approx(1)
    half = np.where(np.arange(5000) % 2, data["x"], np.nan)
    assert entropy({"x": half}, "x") == pytest.approx(math.log(2) + normal / 2, abs=0.04)
    with pytest.raises(ValueError, match=r"'x' is exactly 0 .* point mass"):
        entropy({"x": data["x"].clip(0)}, "x")


def test_constants_nulls_and_huge_integers():
    data = correlated()
    assert cmi(data | {"x": np.ones(2000)}, "x", "y", "z", numeric="x") == 0
    half = data | {"x": np.where(np.arange(2000) % 2, data["x"], np.nan)}
    assert cmi(half, "x", "y", nulls="category") == pytest.approx(GAUSSIAN / 2, abs=0.05)
    assert cmi(half, "x", "y") == pytest.approx(GAUSSIAN, abs=0.07)
    stamps = data["x"].argsort().argsort() + 2**62
    assert cmi(data | {"x": stamps}, "x", "y") == cmi(data, "x", "y")


def test_doubts_are_warnings():
    data = correlated(200)
    with pytest.warns(InfosiftWarning, match="'z' and 'twin' split the rows alike"):
        assert math.isfinite(cmi(data | {"twin": -2 * data["z"]}, "x", "y", ["z", "twin"]))
    with pytest.warns(InfosiftWarning, match="200 of 200 rows share"):
        assert cmi(data | {"id": np.arange(200)}, "x", "y", "id", categorical="id") == 0


@pytest.mark.parametrize("columns", [10, 20, 50])
def test_an_estimate_on_many_columns_is_called_unreliable(columns):
    rng = np.random.default_rng(0)
    noise = {f"n{number}": rng.normal(size=1000) for number in range(columns)}
    data = noise | {"label": rng.integers(2, size=1000)}
    with pytest.warns(InfosiftWarning, match=f"{columns} numeric columns.*unreliable"):
        assert cmi(data, list(noise), "label", estimator="cmih") < 0
    with warnings.catch_warnings(action="error"):
        assert cmi(data, list(noise)[:3], "label") == pytest.approx(0, abs=0.06)


def test_none_is_no_column_and_an_idle_option_is_a_warning():
    data = correlated(100)
    assert cmi(data, "x", "y", None) == cmi(data, "x", "y")
    assert entropy(data, "x", given=None) == entropy(data, "x")
    assert infosift.ci_test(data, "x", "y", None, permutations=19).z == ()
    assert infosift.markov_blanket(data, "x", exclude=None, level=0.02).columns == ("y",)
    with pytest.warns(InfosiftWarning, match="neighbors has no effect"):
        cmi(data, "x", "y", estimator="lh", neighbors=3)
    with pytest.warns(InfosiftWarning, match="base has no effect"):
        infosift.ci_test(data, "x", "y", permutations=19, base=2)


@pytest.mark.parametrize("function", [cmi, infosift.ci_test])
@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (0, {}, "no rows"),
        (1, {}, "too few rows"),
        (2, {}, "too few rows"),
        (50, {"z": "x"}, "'x' is in both x and z"),
        (50, {"z": "infinite"}, "'infinite' is infinite"),
        (50, {"neighbors": 50}, "below the number of rows"),
        (50, {"neighbors": 1.5}, "neighbors must"),
        (50, {"estimator": "ksg"}, "estimator must"),
        (50, {"rng": -1}, "rng must"),
    ],
)
def test_bad_input_names_its_cause(function, rows, options, message):
    data = correlated(rows) | {"infinite": np.r_[np.inf, np.arange(49.0)][:rows]}
    if function is infosift.ci_test and "neighbors" in options:
        options = options | {"refine": False}  # Only the paper's test has neighbours.
    with pytest.raises(ValueError, match=message):
        function(data, "x", "y", **options)
