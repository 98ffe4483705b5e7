import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import infosift


@pytest.fixture(scope="module")
def orders():
    rng = np.random.default_rng(0)
    rows = 2000
    zip_code, price, count = (rng.integers(levels, size=rows) for levels in (60, 9, 4))
    city = zip_code // 6
    city[:20] = (city[:20] + 1) % 10
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "zip": zip_code,
            "city": [f"city {code}" for code in city],
            "price": price + 0.5,
            "count": count,
            "parity": (price + count) % 2,
            "noise": rng.integers(7, size=rows),
            "shop": ["main"] * rows,
        }
    )


def rules_of(found):
    return {(rule.columns, rule.target): rule for rule in found}


@pytest.mark.parametrize("measure", ["rfi", "mu", "g3"])
def test_lists_the_planted_rules_and_nothing_else(orders, measure):
    found = infosift.profile(orders, measure=measure)
    assert [(rule.columns, rule.target, rule.violations) for rule in found] == [
        (("price", "count"), "parity", 0),
        (("zip",), "city", 20),
    ]
    assert found.keys == (infosift.Key(("id",), 0, False, ()),)
    assert found.constants == ("shop",)


def test_scores_follow_their_definitions(orders):
    table = orders.pivot("city", index="zip", values="id", aggregate_function="len")
    counts = table.drop("zip").to_numpy().astype(float)
    rows, cells = counts.sum(), len(counts)
    pdep = (counts**2 / counts.sum(1, keepdims=True)).sum() / rows
    own_pdep = ((counts.sum(0) / rows) ** 2).sum()
    expected = {
        # The city has less entropy than the zip code, so the minimum of the two is the target's.
        "rfi": adjusted_mutual_info_score(orders["zip"], orders["city"], average_method="min"),
        "mu": 1 - (1 - pdep) / (1 - own_pdep) * (rows - 1) / (rows - cells),
        "g3": 1 - 20 / (rows - cells),
    }
    for measure, score in expected.items():
        found = rules_of(infosift.profile(orders, measure=measure))
        assert found[("zip",), "city"].score == pytest.approx(score, abs=1e-10)


def test_options_narrow_the_list(orders):
    def targets(**options):
        return [rule.target for rule in infosift.profile(orders, **options)]

    assert targets(max_size=1) == targets(exclude="count") == ["city"]
    assert targets(columns=["city", "zip"]) == ["city"]
    assert targets(min_score=1) == ["parity"]
    assert targets(max_size=10**30) == ["parity", "city"]


def test_threads_and_row_order_change_nothing(orders):
    found = infosift.profile(orders, min_score=0.1, threads=1)
    assert infosift.profile(orders.reverse(), min_score=0.1, threads=3) == found


@pytest.mark.parametrize("max_size", [1, 3])
def test_a_cluster_gives_the_same_result(orders, client, max_size):
    options = {"max_size": max_size, "min_score": 0.2}
    found = infosift.profile(orders, client=client, **options)
    assert found == infosift.profile(orders, **options)
    assert len(found) > 1


def test_a_cluster_passes_on_a_refusal(client):
    with pytest.raises(ValueError, match="lower max_size"):
        infosift.profile({f"c{i}": [0, 1, 1] for i in range(60)}, max_size=30, client=client)


def test_a_missing_target_breaks_no_rule_but_a_missing_value_is_a_group():
    table = {"zip": [1, 2, 3, None] * 30, "city": ["a", "a", "b", "c"] * 28 + [None] * 8}
    assert rules_of(infosift.profile(table))[("zip",), "city"].score == 1
    assert infosift.profile(table).rows == 120
    assert infosift.profile(table, nulls="drop").rows == 84
    table["city"][3] = "a"
    assert rules_of(infosift.profile(table))[("zip",), "city"].violations == 1
    with pytest.raises(ValueError, match="'zip' has 30 missing"):
        infosift.profile(table, nulls="raise")


def test_a_key_with_duplicated_rows_does_not_flood_the_list(orders):
    found = infosift.profile(pl.concat([orders, orders[100:130]]))
    assert [(key.columns, key.repeats) for key in found.keys] == [(("id",), 30)]
    assert len(found) == 2
    assert "id (but for 30 rows)" in str(found)


@pytest.mark.parametrize("measure", ["rfi", "mu", "g3"])
def test_noise_with_rare_values_and_near_keys_has_no_rule(measure):
    rng = np.random.default_rng(1)
    table = {f"wide{i}": rng.integers(1500, size=400) for i in range(10)}
    table |= {f"rare{i}": rng.permutation(400) < 1 + i for i in range(10)}
    found = infosift.profile(table, measure=measure)
    assert list(found) == []
    assert str(found).startswith("No rule")
    assert found.to_polars().columns == ["columns", "target", "score", "violations"]


def test_tiny_and_empty_columns():
    assert infosift.profile({"a": [1], "b": ["x"]}).constants == ("a", "b")
    found = infosift.profile({"a": [1, 2], "b": [None, None], "c": [None, 1.5]})
    assert (len(found), found.constants) == (0, ("b",))
    assert [key.columns for key in found.keys] == [("a",), ("c",)]
    assert len(infosift.profile({"a": [1, 1, 2, 2], "b": list("xxyy")})) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "tau"}, "measure must be one of"),
        ({"max_size": 0}, "max_size must be"),
        ({"min_score": float("nan")}, "min_score must be"),
        ({"min_score": 75}, "from 0 to 1"),
        ({"columns": ["zap"]}, "Did you mean 'zip'"),
        ({"columns": "zip", "exclude": "zip"}, "no candidate column"),
    ],
)
def test_bad_options_name_their_cause(orders, options, message):
    with pytest.raises(infosift.InfosiftError, match=message):
        infosift.profile(orders, **options)


def test_unusable_tables_are_refused(orders):
    with pytest.raises(ValueError, match="no rows"):
        infosift.profile(orders.clear())
    with pytest.raises(ValueError, match="lower max_size"):
        infosift.profile({f"c{i}": [0, 1, 1] for i in range(60)}, max_size=30)


def test_names_stay_text_everywhere():
    hostile = "<b>a.b[0]\x1b"
    found = infosift.profile({hostile: [1, 2] * 20, "other": [3, 4] * 20})
    assert "\x1b" not in str(found)
    assert "<b>" not in found._repr_html_()
    assert json.loads(found.to_json())["dependencies"][0]["columns"] == [hostile]
    assert found.to_polars().row(0) == ([hostile], "other", 1.0, 0)


def test_the_matrix_has_a_cell_for_each_rule(orders):
    chart = infosift.profile(orders).plot().to_dict()
    (cells,) = chart["datasets"].values()
    assert [(cell["columns"], cell["target"]) for cell in cells] == [
        ("price, count", "parity"),
        ("zip", "city"),
    ]


def test_the_command_gives_the_same_result(orders, client, tmp_path):
    orders.write_csv(tmp_path / "orders.csv")
    command = [sys.executable, "-m", "infosift", "profile", tmp_path / "orders.csv"]
    flags = ["--measure", "mu", "--min-score", "0.9", "--exclude", "noise", "--format", "json"]
    flags += ["--scheduler", client.scheduler.address]
    printed = subprocess.run([*command, *flags], capture_output=True, check=True).stdout
    found = infosift.profile(orders, measure="mu", min_score=0.9, exclude="noise")
    assert json.loads(printed) == json.loads(found.to_json())


@pytest.mark.parametrize("pollution", ["copy", "typo", "bogus"])
def test_only_the_census_weight_outranks_the_true_rules_of_adult(reference_data, pollution):
    table = pl.read_csv(
        reference_data / "afd" / f"polluted_{pollution}_0.05_adult.csv.gz", infer_schema=False
    )
    found = rules_of(infosift.profile(table, max_size=1))
    assert set(found) == {
        (("education",), "education-num"),
        (("education-num",), "education"),
        (("fnlwgt",), "sex"),
        (("fnlwgt",), "race"),
    }
