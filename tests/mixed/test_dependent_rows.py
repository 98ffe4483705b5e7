import warnings

import numpy as np
import pytest

from infosift import InfosiftWarning, InputError, ci_test, markov_blanket
from infosift.causal import pgmpy_test

METHODS = [{"method": "analytic"}, {"permutations": 19}]


def slow(rng):
    return np.convolve(rng.normal(size=399), 0.9 ** np.arange(100), "valid")


def series(seed, link=0.0):
    rng = np.random.default_rng(seed)
    x, y, z = slow(rng), slow(rng), slow(rng)
    return {"x": x + z, "y": y + z + link * x, "z": z}


def visits(seed, link=0.0):
    """30 units of unequal sizes."""
    rng = np.random.default_rng(seed)
    unit = np.arange(30).repeat(rng.integers(4, 20, 30))
    x, y, z = rng.normal(rng.normal(size=(3, 30))[:, unit], 0.4)
    return {"x": x + z, "y": y + z + link * x, "z": z, "unit": unit}


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("table", "rows"), [(series, {"series": True}), (visits, {"groups": "unit"})]
)
def test_the_level_holds_whether_or_not_the_rows_are_declared(table, rows, method):
    def rate(draws, link=0.0, **options):
        tests = (ci_test(table(s, link), "x", "y", "z", threads=1, **options) for s in range(draws))
        return np.mean([test.pvalue <= 0.05 for test in tests])

    assert rate(50, **rows, **method) <= 0.1
    # Undeclared units have a level near 0.11, which 50 draws cannot tell from 0.15.
    assert rate(200, **method) <= 0.15
    assert rate(15, series=False, **method) > 0.3
    assert rate(10, link=1.2, **method) >= 0.9
    assert rate(10, link=1.2, **rows, **method) >= 0.9


@pytest.mark.parametrize("method", [*METHODS, {"permutations": 19, "refine": False}])
@pytest.mark.parametrize("table", [series, visits])
def test_rows_that_look_serial_are_a_warning(table, method):
    data = table(0)
    with pytest.warns(InfosiftWarning, match="each row resembles the row before"):
        (doubt,) = ci_test(data, "x", "y", "z", **method).doubts
    assert doubt.kind == ("order_ignored" if "refine" in method else "serial_rows")
    order = np.random.default_rng(0).permutation(len(data["x"]))
    with warnings.catch_warnings(action="error"):
        ci_test({name: data[name][order] for name in data}, "x", "y", "z", **method)


def test_independent_rows_lose_nothing_by_being_declared_or_sorted():
    x, y = np.random.default_rng(0).normal(size=(2, 300))
    data = {"x": np.sort(x), "y": np.sort(x) + y, "noise": y, "unit": np.arange(300)}
    with warnings.catch_warnings(action="error"):
        assert ci_test(data, "x", "y", method="analytic").pvalue < 1e-20
        for method in METHODS:
            plain = ci_test(data, "x", "noise", **method).pvalue
            assert ci_test(data, "x", "noise", groups="unit", **method).pvalue == plain


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": "unit", "series": True}, "not both"),
        ({"groups": "x"}, "'x' is the groups"),
        ({"groups": "nit"}, "Did you mean 'unit'"),
        ({"groups": [1, 2]}, "name of a column"),
        ({"groups": "one"}, "'one' names one unit"),
        ({"groups": "unit", "refine": False}, "needs independent rows"),
        ({"series": "time"}, "series must be True or False"),
    ],
)
def test_bad_declarations_name_their_cause(options, message):
    data = visits(0)
    with pytest.raises(InputError, match=message):
        ci_test(data | {"one": 0 * data["unit"]}, "x", "y", **options)


def test_a_cluster_permutes_the_same_units(client):
    question, options = (visits(0), "x", "y", "z"), {"groups": "unit", "permutations": 150}
    assert ci_test(*question, client=client, **options) == ci_test(*question, **options)


def test_searches_count_evidence_by_unit():
    data = visits(1)
    assert markov_blanket(data, "x", method="analytic", groups="unit").columns == ("z",)
    test = pgmpy_test(data, method="analytic", groups="unit")
    expected = ci_test(data, "x", "y", "z", method="analytic", groups="unit")
    assert test.run_test("x", "y", ["z"]) == (expected.statistic, expected.pvalue)


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("units", [2, 3, 5])
def test_a_few_units_with_slopes_of_their_own_give_no_extreme_p_value(units):
    pvalues, unit = [], np.arange(units).repeat(100)
    for rng in map(np.random.default_rng, range(100)):
        x = rng.choice([-1, 1], len(unit))
        table = {"unit": unit, "x": x, "y": rng.normal(rng.normal(size=units)[unit] * x)}
        pvalues.append(ci_test(table, "x", "y", method="analytic", groups="unit").pvalue)
    assert min(pvalues) > 1e-4
    assert np.mean(np.less(pvalues, 0.05)) <= 0.1
