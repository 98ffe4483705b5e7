"""Options that do not apply, that are None, or that a result brings along."""

import pickle
from dataclasses import asdict, replace

import numpy as np
import polars as pl
import pytest

import infosift
from infosift import InfosiftWarning
from infosift._core import native
from infosift._core.requests import RawColumn, RawTable

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 800))
    text = rng.choice(["u", "v", "w"], 800)
    gaps = np.where(rng.random(800) < 0.1, np.nan, b.round(1))
    return pl.DataFrame({"a": a, "b": gaps, "c": text, "y": a + b * (text == "u") + noise / 4})


@pytest.mark.parametrize(
    ("ignored", "setting"),
    [
        ({"width": 3}, {}),
        ({"width": 3}, {"method": "greedy"}),
        ({"alpha": 2}, {"score": "mdl"}),
        ({"prior": "uniform"}, {"score": "rfi"}),
        ({"level": 0.5}, {}),
    ],
)
def test_an_option_that_does_not_apply_warns(table, ignored, setting):
    with pytest.warns(InfosiftWarning, match=f"^{next(iter(ignored))} has no effect with"):
        found = infosift.discover(table, "y", **ignored, **setting)
    assert found == infosift.discover(table, "y", **setting)


def test_evaluate_warns_only_of_an_alpha_that_was_passed(table):
    plain = infosift.evaluate(table, "a", "y", score="mdl")
    with pytest.warns(InfosiftWarning, match="alpha has no effect"):
        assert infosift.evaluate(table, "a", "y", score="mdl", alpha=1.0) == plain


def test_none_names_no_column(table):
    nothing = dict.fromkeys(["exclude", "given", "categorical", "numeric"])
    assert infosift.discover(table, "y", **nothing) == infosift.discover(table, "y")
    assert infosift.profile(table, exclude=None) == infosift.profile(table)


@pytest.mark.parametrize(
    "options", [{}, {"bins": 5, "base": 2}, {"score": "chi2", "level": 0.9}, {"alpha": 3}]
)
def test_evaluate_repeats_the_score_of_a_result(table, options):
    for found in pickle.loads(pickle.dumps(infosift.discover(table, "y", k=4, **options))):
        again = infosift.evaluate(table, found, "y")
        assert (again.columns, again.edges) == (found.columns, found.edges)
        assert (again.score, again.explained) == pytest.approx((found.score, found.explained))


def test_an_alpha_that_is_passed_overrides_that_of_a_result(table):
    best = infosift.discover(table, "y", alpha=8)[0]
    by_name = infosift.evaluate(table, best.columns, "y", bins=best.edges)
    assert infosift.evaluate(table, best, "y", alpha=1.0).score == by_name.score != best.score
    with pytest.warns(InfosiftWarning, match="does not record its alpha"):
        assert infosift.evaluate(table, replace(best, origin=None), "y").score == by_name.score
    assert list(asdict(best))[:5] == ["columns", "score", "explained", "evidence", "edges"]


@pytest.mark.parametrize("options", [{}, {"score": "rfi", "k": 30}, {"method": "greedy"}])
def test_the_order_of_the_rows_changes_nothing(table, options):
    for target in ("y", "c"):
        found = infosift.discover(table, target, **options)
        for seed in range(3):
            shuffled = table.sample(fraction=1, shuffle=True, seed=seed)
            assert infosift.discover(shuffled, target, **options) == found


@pytest.mark.parametrize("option", ["scoring", "method"])
def test_the_bindings_refuse_an_unknown_word(option):
    columns = [RawColumn(name, np.arange(8) % 2) for name in "xy"]
    with pytest.raises(Exception, match="unknown variant `other`"):
        native.discover(native.Runner(1), RawTable(columns), ("y",), {option: "other"})


@pytest.mark.parametrize("name", ["</script><script>alert(1)</script>", "<!--<script>"])
def test_a_name_cannot_leave_the_script_of_a_saved_chart(name):
    def pages(name):
        data = {name: [0, 1, 2, 3] * 30, f"{name} y": [0, 0, 1, 1] * 30}
        x, y = data
        results = infosift.discover(data, y), infosift.profile(data), infosift.ci_test(data, x, y)
        return [result.plot().to_html() for result in results]

    for page, plain in zip(pages(name), pages("plain"), strict=True):
        assert [page.count(m) for m in ("</", "<!")] == [plain.count(m) for m in ("</", "<!")]
        assert name in page.replace("\\u2060", "")
