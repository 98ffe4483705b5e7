import json
import pickle
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.utils import estimator_checks

import infosift
from infosift import InputError
from infosift._cli import main
from infosift.sklearn import AdditiveClassifier, AdditiveRegressor, AdditiveSelector

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
select = partial(infosift.select, threads=1)
CITIES = {"007": -2.0, "<b>Oslo</b>": 0.0, "NA": 1.0, "Rome": 3.0}


def shop(rows, seed=0):
    """The table, and the mean of its target."""
    rng = np.random.default_rng(seed)
    a, b, x = rng.normal(size=(3, rows)).round(2)
    city, days = rng.choice(list(CITIES), rows), rng.integers(0, 700, rows)
    gap, flag = rng.random(rows) < 0.2, rng.random(rows) < 0.5
    mean = np.where(gap, 3, np.sin(2 * x)) + np.vectorize(CITIES.get)(city) + days / 300 + flag
    mean += 2 * (a > 0) * (b > 0)
    columns = {"a": a, "b": b, "x": np.where(gap, np.nan, x), "city": city, "flag": flag}
    columns["day"] = [date(2020, 1, 1) + timedelta(int(day)) for day in days]
    return pl.DataFrame(columns | {"y": mean + rng.normal(0, 0.5, rows)}), mean


@pytest.fixture(scope="module")
def kept():
    return select(shop(4000)[0], "y")


def test_new_rows_are_predicted_near_their_true_mean(kept):
    new, mean = shop(2000, seed=1)
    assert np.mean((kept.predict(new) - mean) ** 2) < 0.015 * mean.var()
    assert kept.classes == ()


@pytest.mark.parametrize("classes", [None, 2, 3, 40])
def test_contributions_add_up_to_the_link(classes):
    table, _ = shop(1500)
    if classes:
        ranks = table["y"].rank("ordinal").to_numpy() - 1
        table = table.with_columns(y=pl.Series([f"c{r * classes // 1500:02}" for r in ranks]))
    kept = select(table, "y", max_size=1 if classes == 40 else 2)
    parts = kept.contributions(table)
    assert parts.columns == [", ".join(term.columns) for term in kept.terms]
    link, predicted = kept.intercept + sum(part.to_numpy() for part in parts), kept.predict(table)
    if classes is None:
        np.testing.assert_allclose(predicted, link)
        assert predicted.mean() == pytest.approx(table["y"].mean(), abs=0.01)
        return
    assert kept.classes == tuple(sorted(set(table["y"])))
    expected = np.c_[expit(-link), expit(link)] if classes == 2 else softmax(link, axis=1)
    np.testing.assert_allclose(predicted, expected)
    own = predicted[np.arange(1500), [kept.classes.index(label) for label in table["y"]]]
    assert np.log(own).mean() > 0.4 - np.log(classes)


def test_a_terms_table_is_its_contribution_and_a_pair_stands_alone(kept):
    table, terms = shop(4000)[0], {term.columns: term.to_polars() for term in kept.terms}
    looked_up = table.join(terms["city",], on="city", maintain_order="left")
    np.testing.assert_allclose(looked_up["effect"], kept.contributions(table)["city"])
    assert dict(terms["city",]["city", "rows"].rows()) == dict(table["city"].value_counts().rows())
    for name in "ab":
        sums = terms["a", "b"].group_by(name).agg(pl.col("effect").dot("rows"))
        np.testing.assert_allclose(sums["effect"], 0, atol=1e-2)
        own = terms[name,]
        assert own.filter(pl.col(name) > 0.3)["effect"].mean() == pytest.approx(0.5, abs=0.1)
    assert terms["day",].schema["day"] == terms["day",].schema["day_from"] == pl.Date


def test_values_that_were_not_seen_get_sensible_effects(kept):
    table = shop(4000)[0]
    odd = table[:3].with_columns(
        city=pl.Series(["Lima", None, "Rome"]),
        a=pl.Series([1e9, -np.inf, None]),
        x=pl.Series([None, np.nan, 0.0]),
    )
    parts, ends = kept.contributions(odd), kept.contributions(table.sort("a")[[-1, 0]])
    assert parts["city"].to_list()[:2] == [0, 0]
    assert parts["a"].to_list() == [*ends["a"], 0]
    assert parts["x"][0] == parts["x"][1] == pytest.approx(2.4, abs=0.2)
    assert kept.predict(table[:0]).shape == (0,)


def test_other_forms_of_the_same_rows_get_the_same_predictions(kept, tmp_path):
    new = shop(300, seed=1)[0]
    new.write_csv(tmp_path / "new.csv")
    recast = new.cast({"city": pl.Categorical, "day": pl.Datetime("ns"), "flag": pl.Int8})
    forms = [new[:, ::-1].with_columns(more=[1]), new.drop("y").lazy(), new.to_pandas(), recast]
    for form in [*forms, tmp_path / "new.csv", new.cast(pl.String)]:
        np.testing.assert_array_equal(kept.predict(form), kept.predict(new))
    with pytest.raises(InputError, match="no column 'city'"):
        kept.predict(new.drop("city"))
    with pytest.raises(InputError, match="'a' held Float64"):
        kept.predict(new.with_columns(a="city"))


@pytest.mark.parametrize(
    "values",
    [
        np.array([0.1, 0.7, 0.3]),
        15 * 10**17 + np.array([0, 1, 2]),
        2**100 + np.array([0, 1, 2], object),
        pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True),
        np.array(["2020-01-01", "2021-01-01", "2022-01-01"], "datetime64[ns]"),
    ],
)
@pytest.mark.parametrize("kind", [None, "categorical"])
def test_few_values_of_any_type_are_told_apart(values, kind):
    codes = np.arange(300) % 3
    y = (codes == 1) + np.random.default_rng(0).normal(0, 0.01, 300)
    kept = select(pd.DataFrame({"x": values[codes], "y": y}), "y", categorical=kind and "x")
    np.testing.assert_allclose(kept.predict(pd.DataFrame({"x": values[1:]})), [1, 0], atol=0.02)
    assert kept.terms[0].to_polars()["x"].n_unique() == 3


def test_a_skewed_target_keeps_its_mean_and_noise_predicts_it():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, 20_000)
    y = rng.lognormal(x, 1.5)
    kept = select({"x": x, "y": y}, "y")
    np.testing.assert_allclose(
        kept.predict({"x": [0, 1]}), [y[x == at].mean() for at in (0, 1)], 0.06
    )
    empty = select({"x": rng.normal(size=200), "y": np.arange(200) % 4 == 0}, "y")
    assert (empty.columns, empty.classes) == ((), (False, True))
    np.testing.assert_allclose(empty.predict({"other": [1, 2]}), [[0.75, 0.25]] * 2, 1e-5)


def test_a_model_is_stored_and_an_old_selection_says_that_it_has_none(kept):
    new, again = shop(50, seed=1)[0], pickle.loads(pickle.dumps(kept))
    np.testing.assert_array_equal(again.predict(new), kept.predict(new))
    assert again.terms[0].to_polars().equals(kept.terms[0].to_polars())
    old = pickle.loads(
        (Path(__file__).parents[1] / "released/b81b99b/selection.pickle").read_bytes()
    )
    for call in (partial(old.predict, new), old.terms[0].plot, old.to_html):
        with pytest.raises(InputError, match="call select again"):
            call()


@pytest.mark.parametrize("target", ["y", "city"])
def test_the_report_draws_the_terms_and_keeps_text_as_text(target, tmp_path, capsys):
    shop(1500)[0].write_parquet(data := tmp_path / "shop.parquet")
    line = ["select", str(data), "--target", target, "--given", "x", "--format", "json"]
    assert main([*line, "--report", str(tmp_path / "model.html")]) == 0
    assert json.loads(capsys.readouterr().out)["curve"][1]["column"] == "x"
    page = (tmp_path / "model.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    images = [
        ElementTree.fromstring(f"<svg{p.split('</svg>')[0]}</svg>") for p in page.split("<svg")[1:]
    ]
    assert "<b>Oslo</b>" in {text for image in images for text in image.itertext()}
    assert "x" in {image.get("aria-label") for image in images}


def test_each_term_has_a_chart(kept):
    charts = {term.columns: json.dumps(term.plot().to_dict()) for term in kept.terms}
    for columns, mark in {
        ("x",): "line",
        ("day",): "line",
        ("city",): "bar",
        ("a", "b"): "rect",
    }.items():
        assert f'"type": "{mark}"' in charts[columns]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [AdditiveClassifier, AdditiveRegressor])
def test_scikit_learns_own_checks(model):
    # These take whole weights for repeated rows, whereas ours are relative.
    failing = {
        f"check_sample_weight_equivalence_on_{kind}_data": "weights are no counts"
        for kind in ("dense", "sparse")
    }
    estimator_checks.check_estimator(model(threads=1), expected_failed_checks=failing)
    estimator_checks.check_dataframe_column_names_consistency(model.__name__, model(threads=1))


def test_the_estimators_take_raw_frames_and_sparse_matrices(kept):
    table = shop(4000)[0]
    X, y = table.drop("y").to_pandas(), table["y"].to_numpy()
    fitted = pickle.loads(pickle.dumps(AdditiveRegressor().fit(X, y)))
    np.testing.assert_allclose(fitted.predict(X), kept.predict(table))
    labels = np.where(y > 3, "high", "low")
    fitted = AdditiveClassifier().fit(X, labels)
    assert fitted.score(X, labels) > 0.9
    assert fitted.selection_.classes == ("high", "low")

    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 4)) * (rng.random((900, 4)) < 0.3)
    y = 3 * X[:, 2] + rng.normal(size=900)
    from_sparse = AdditiveRegressor().fit(sparse.csr_array(X), y).predict(sparse.csr_array(X))
    np.testing.assert_allclose(from_sparse, AdditiveRegressor().fit(X, y).predict(X))


@pytest.mark.parametrize("model", [AdditiveClassifier, AdditiveRegressor, AdditiveSelector])
def test_a_censored_target_is_refused(model):
    y = np.zeros(20, [("event", "?"), ("time", "f8")])
    with pytest.raises(InputError, match="censor"):
        model().fit(np.eye(20), y)


@pytest.mark.parametrize(
    "labels", [[" a", "b ", "e\u0301"], ["a", "", "b"], ["a", "NA", "b"], ["1", "2", "N/A"]]
)
def test_a_frame_and_its_file_get_the_same_predictions(labels, tmp_path):
    frame, path = (
        pl.DataFrame({"x": labels * 100, "y": [0.0, 10.0, 30.0] * 100}),
        tmp_path / "t.csv",
    )
    frame.write_csv(path)
    for fitted, new in ((frame, path), (path, frame)):
        kept = infosift.select(fitted, "y", numeric="y", series=False)
        np.testing.assert_allclose(kept.predict(new)[:3], [0, 10, 30], atol=0.5)


def test_a_long_tail_is_not_lumped_together():
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 1, 8000)
    y = x + rng.normal(0, 0.1, 8000)
    kept = infosift.select({"x": x[:4000], "y": y[:4000]}, "y")
    tail = np.quantile(x, [0.99, 0.993, 0.996])
    np.testing.assert_allclose(kept.predict({"x": tail}), tail, rtol=0.15)
    assert (np.diff(kept.predict({"x": tail})) > 0).all()


@pytest.mark.parametrize("large", [1e3, 1e9])
def test_rare_large_targets_are_predicted_where_a_column_accounts_for_them(large):
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    kept = select({"x": x, "y": large * (x > 1.8) + rng.random(1000)}, "y")
    assert kept.predict({"x": [0, 2.5]}) == pytest.approx([0, large], abs=0.05 * large)
    assert kept.doubts == ()


def test_weights_that_leave_few_rows_are_a_doubt():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    table = {"x": x, "y": x + noise, "weight": np.where(np.arange(1000) < 8, 1e5, 1)}
    assert "few_rows" in {doubt.kind for doubt in select(table, "y", weights="weight").doubts}
