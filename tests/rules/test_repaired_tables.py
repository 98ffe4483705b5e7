"""What `apply` gives back, and which tables it refuses."""

import copy
import datetime as dt
import gzip
import multiprocessing
import pickle
import warnings
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest
import scipy.sparse
from polars.testing import assert_frame_equal

import infosift
from infosift import RuleSet
from infosift._cli import main
from infosift._write.fingerprint import Fingerprint, digest

pytestmark = pytest.mark.filterwarnings("ignore:.*holds text:infosift.InfosiftWarning")
ROWS = 60
DAYS = [dt.date(2021, 3, day) for day in (1, 2, 3)]
MOMENTS = [dt.datetime(2021, 3, 1, hour) for hour in (1, 2, 3)]


def draw(rng, values):
    return [values[at] for at in rng.integers(len(values), size=ROWS)]


def plain(rng):
    return {
        "text": draw(rng, [" a", "e\u0301", "", "NA", None]),
        "whole": draw(rng, [1, 2**60 + 1, None]),
        "real": draw(rng, [0.1, float("inf"), None]),
        "day": draw(rng, [*DAYS, None]),
        "flag": draw(rng, [True, False, None]),
    }


def python(rng):
    return plain(rng) | {
        "mixed": draw(rng, [1, "1", 2.5, None, DAYS[0]]),
        "truths": draw(rng, [True, 2]),
        "huge": draw(rng, [10**50, 1]),
        "amounts": draw(rng, [Decimal("0.1"), 0.5]),
        "lists": draw(rng, [[1], [2, 3], ["a", 1]]),
        "records": draw(rng, [{"a": 1}, {"b": 2}]),
    }


def polars(columns):
    frame = pl.DataFrame(columns)
    return frame.with_columns(
        pl.col("text").cast(pl.Categorical(pl.Categories("own"))).alias("label"),
        pl.col("day").cast(pl.Datetime("ns", "Asia/Kolkata")).alias("zoned"),
        pl.concat_list("whole").alias("lists"),
        pl.struct("real").alias("records"),
    )


def ibis_table(columns):
    return pytest.importorskip("ibis").memtable(pa.table(columns))


def saved(write):
    def save(columns):
        write(pl.DataFrame(columns), "table")
        return "table"

    return save


def write_parts(frame, folder):
    Path(folder).mkdir(exist_ok=True)
    for at, part in enumerate(frame.iter_slices(ROWS // 2)):
        part.write_parquet(f"{folder}/{at}.parquet")


def write_gzip(frame, path):
    Path(path).write_bytes(gzip.compress(frame.write_csv().encode()))


def write_workbook(frame, path):
    with Path(path).open("wb") as file:
        frame.write_excel(file)


def numbers(rng):
    return {"x2": draw(rng, [0.0, 0.5, 7.0])}


def matrix(columns):
    return np.array(list(columns.values()), float).T


def by_row(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


INPUTS = {
    "polars": (plain, polars),
    "lazy": (plain, lambda columns: polars(columns).lazy()),
    "pandas": (python, lambda columns: pd.DataFrame(columns, dtype=object)),
    "arrow": (plain, pa.table),
    "batch": (plain, pa.RecordBatch.from_pydict),
    "dataset": (plain, lambda columns: pa.dataset.dataset(pa.table(columns))),
    "ibis": (plain, ibis_table),
    "duckdb": (plain, lambda columns: duckdb.from_arrow(pa.table(columns))),
    "stream": (plain, lambda columns: pa.table(columns).to_reader()),
    "lists": (python, copy.deepcopy),
    "series": (python, lambda cs: {n: pd.Series(c, dtype=object) for n, c in cs.items()}),
    "categories": (numbers, lambda cs: {n: pd.Categorical(c) for n, c in cs.items()}),
    "arrays": (numbers, lambda cs: {n: np.array(c) for n, c in cs.items()}),
    "rows": (python, by_row),
    "numpy": (numbers, matrix),
    "objects": (
        lambda rng: {"x2": draw(rng, [1, "1", None])},
        lambda columns: np.array(list(columns.values()), object).T,
    ),
    "sparse": (numbers, lambda columns: scipy.sparse.csr_array(matrix(columns))),
    "csv": (numbers, saved(pl.DataFrame.write_csv)),
    "parquet": (plain, saved(pl.DataFrame.write_parquet)),
    "feather": (plain, saved(pl.DataFrame.write_ipc)),
    "folder": (plain, saved(write_parts)),
    "gzip": (numbers, saved(write_gzip)),
    "workbook": (numbers, saved(write_workbook)),
    "polars series": (plain, lambda columns: pl.DataFrame(columns).to_dict()),
}


@pytest.mark.parametrize("wrong", [0, 3])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", INPUTS)
def test_only_the_listed_cells_change(name, seed, wrong, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, (others, contain) = np.random.default_rng(seed), INPUTS[name]
    keys = [row % 4 for row in range(ROWS)]
    clean = {"x0": keys, "x1": [10 + key for key in keys]} | others(rng)
    dirty = copy.deepcopy(clean)
    for row in rng.choice(ROWS, wrong, replace=False):
        dirty["x1"][row] = 99
    errors = infosift.find_errors(contain(dirty), rules=[("x0", "x1")], columns=["x0", "x1"])
    assert len(errors) == wrong
    given = contain(dirty)
    repaired = errors.apply(given)
    assert type(repaired) is (pd.DataFrame if name == "pandas" else pl.DataFrame)
    assert {column: repaired[column].to_list() for column in clean} == clean
    for column in {"mixed", "truths", "amounts"} & set(clean):
        assert list(map(type, repaired[column].to_list())) == list(map(type, clean[column]))
    if name in ("polars", "lazy"):
        assert_frame_equal(repaired, polars(clean))
    if name != "stream":
        # Had the caller's table changed, it would now be refused.
        assert errors.apply(given)["x1"].to_list() == clean["x1"]


PANDAS = [
    pd.Series(["a", "b", "c"]),
    pd.Series(["a", "b", "c"], dtype=object),
    pd.Series(["a", "b", 2.5], dtype=object),
    pd.Series([1, 2, 3], dtype="Int8"),
    pd.Series([0.1, 0.2, 0.3], dtype="float32"),
    pd.Series([0.0, 1.0, 2.0], dtype="Sparse[float]"),
    pd.Series(["a", "b", "c"], dtype="string"),
    pd.Series(["a", "b", "c"], dtype=pd.ArrowDtype(pa.string())),
    pd.Series(DAYS, dtype=pd.ArrowDtype(pa.date32())),
    pd.Series(MOMENTS, dtype=pd.ArrowDtype(pa.timestamp("us", "Asia/Tokyo"))),
    pd.Series(DAYS),
    pd.Series(pd.Categorical([3, 1, 2], [3, 2, 1, 0], ordered=True)),
    pd.Series(pd.date_range("2020", periods=3, freq="ns", tz="Asia/Kolkata")),
    pd.Series(pd.period_range("2020", periods=3, freq="M")),
    pd.Series(pd.to_timedelta([1, 2, 3], unit="h")),
]


@pytest.mark.parametrize("is_held", [True, False], ids=["held", "novel"])
@pytest.mark.parametrize("values", PANDAS, ids=lambda values: str(values.dtype))
def test_pandas_comes_back_as_it_was(values, is_held):
    def frame(keys, positions):
        table = pd.DataFrame({0: keys, ("a", 1): values.take(positions).reset_index(drop=True)})
        table.index, table.attrs = pd.Index([7] * len(keys), name="id"), {"source": ["lab"]}
        return table.rename_axis(columns="fields")

    rules = RuleSet.fit(frame([0, 1, 2], [0, 1, 2]), [("0", "('a', 1)")])
    keys = [0, 1, 1, 0 if is_held else 1]
    dirty = frame(keys, [1, *keys[1:]])
    before = dirty.copy()
    repaired = rules.check(dirty).apply(dirty)
    pd.testing.assert_frame_equal(repaired, frame(keys, keys), check_exact=True)
    assert repaired.attrs == before.attrs
    pd.testing.assert_frame_equal(dirty, before)


def test_a_number_that_pandas_cannot_hold_is_left_out():
    rules = RuleSet.fit({"k": [1, 2], "v": [300, 4]}, [("k", "v")])
    batch = pd.DataFrame({"k": [1, 2], "v": pd.array([0, 0], "Int8")})
    with pytest.warns(infosift.InfosiftWarning, match="cannot hold 1 suggestion as Int8"):
        assert rules.check(batch).apply(batch)["v"].to_list() == [0, 4]


def test_a_word_among_numbers_becomes_a_number():
    batch = {"k": [1, 2, 2], "v": ["seven", 4, 4]}
    errors = RuleSet.fit({"k": [1, 2], "v": [7, 4]}, [("k", "v")]).check(batch)
    for table in (batch, pd.DataFrame(batch)):
        assert errors.apply(table)["v"].to_list() == [7, 4, 4]


def test_mixed_values_that_come_back_can_be_examined_again():
    rules = RuleSet.fit({"k": [1, 2], "v": [7, "x"]}, [("k", "v")])
    batch = {"k": [1, 1, 2], "v": [7, "x", "x"]}
    unchanged = rules.check(batch).apply(batch, min_probability=1)
    assert unchanged["v"].dtype == pl.Object
    assert rules.check(unchanged).apply(unchanged)["v"].to_list() == [7, 7, "x"]


def shipments():
    rows = range(200)
    return pl.DataFrame(
        {
            "depot": [row % 4 for row in rows],
            "port": ["Kiel" if row == 9 else ["Kiel", "Brest"][row % 2] for row in rows],
            "crates": [None if row % 7 == 0 else row for row in rows],
            "tons": [row / 8 for row in rows],
            "day": [DAYS[row % 3] for row in rows],
            "serial": [str(row) for row in rows],
        }
    )


def test_any_changed_cell_is_refused():
    table, rng = shipments(), np.random.default_rng(0)
    errors = pickle.loads(pickle.dumps(infosift.find_errors(table, rules=[("depot", "port")])))
    others = [table[rng.permutation(200)], table[np.r_[4, 1:4, 0, 5:200]]]
    for name in table.columns:
        for value in (table[1, name], None):
            others.append(table.clone())
            others[-1][rng.choice([20, 32, 44]).item(), name] = value
    for other in others:
        with pytest.raises(infosift.InputError, match="not the table that was examined"):
            errors.apply(other)


def test_the_same_table_is_accepted_in_any_container(tmp_path):
    table = shipments()
    table.write_csv(csv := tmp_path / "t.csv")
    twin = table.to_pandas().astype({"depot": "category", "port": "category"})
    containers = [table, twin, csv, table.to_arrow(), table.cast({"tons": pl.Decimal(9, 3)})]
    for examined in containers:
        errors = infosift.find_errors(examined, rules=[("depot", "port")])
        for given in containers:
            assert errors.apply(given)["port"].to_list() == ["Kiel", "Brest"] * 100


def test_a_file_is_read_again_as_the_rules_read_it(tmp_path):
    (path := tmp_path / "t.csv").write_text("k,v\nNA,2134\n")
    rules = RuleSet.fit({"k": ["NA"], "v": ["02134"]}, [("k", "v")])
    assert rules.check(path).apply(path).rows() == [("NA", "02134")]


def test_without_digests_the_marked_rows_must_match():
    table = shipments()
    errors = infosift.find_errors(table, rules=[("depot", "port")])
    errors = replace(errors, _fingerprint=Fingerprint({}, {}))
    assert errors.apply(table.to_pandas())["port"][9] == "Brest"
    with pytest.raises(infosift.InputError, match="'depot' holds '0' in row 9, not '1'"):
        errors.apply(table[np.r_[:9, 8, 10:200]])


def test_digests_never_change():
    """Stored results hold them."""
    columns = [["b", None, "é", "b"], [1, None], [0.5], DAYS, [dt.timedelta(1)], [b"a"], [2**63]]
    assert [digest(pl.Series(values))[:8] for values in columns] == [
        "dbfbed56",
        "f3464818",
        "b2b34562",
        "bce8cea1",
        "c662b6e3",
        "b8e6915d",
        "5f462746",
    ]


def ticks(values, dtype):
    return pl.Series(values).cast(dtype)


DISTANT = [
    ticks([2**31 - 1, -(2**31), 0], pl.Date),
    ticks([3_000_000, -800_000, 0], pl.Date),
    ticks([2**63 - 1, -(2**63), 0], pl.Datetime("us")),
    ticks([2**63 - 1, 253402300799000, 0], pl.Datetime("ms", "Asia/Tokyo")),
    ticks([2**63 - 1, -(2**63) + 1, 0], pl.Duration("ms")),
]


@pytest.mark.parametrize(
    "values",
    [
        *DISTANT,
        ticks(["a", "b", "c"], pl.Categorical(pl.Categories("named", "space", pl.UInt8))),
        *(ticks([1, 2, 3], t) for t in (pl.UInt128, pl.Int128, pl.Float16, pl.Decimal(5, 0))),
    ],
    ids=lambda values: str(values.dtype),
)
def test_odd_values_are_saved_shown_and_repaired(values, tmp_path, capsys):
    key = np.arange(90) % 9
    clean = pl.DataFrame({"k": key, "v": values[key % 3]})
    dirty = pl.DataFrame({"k": key, "v": values[np.r_[1, 0, key[2:] % 3]]})
    RuleSet.fit(clean, [("k", "v")]).save(saved := tmp_path / "rules.json")
    for errors in (
        RuleSet.load(saved).check(dirty),
        infosift.find_errors(dirty, rules=[("k", "v")]),
    ):
        errors = pickle.loads(pickle.dumps(errors))
        assert sorted(errors.to_polars()["row"]) == [0, 1]
        assert all(
            errors.to_polars()["suggestion"][0] in t for t in (errors.to_json(), errors.to_html())
        )
        assert digest(errors.apply(dirty)["v"]) == digest(clean["v"])
    dirty.write_ipc(path := tmp_path / "batch.arrow")
    assert main(["check", str(path), "--rules", str(saved)]) == 1
    assert "\n\n2 cells" in capsys.readouterr().out


@pytest.mark.parametrize("values", DISTANT, ids=lambda values: str(values.dtype))
def test_every_result_shows_distant_times(values):
    key = np.arange(300) % 3
    many = pl.concat([values, ticks(np.arange(1, 98) * 1000, values.dtype)])
    table = pl.DataFrame({"k": key, "v": values[key], "w": many[np.r_[[0] * 200, :100]]})
    table[0, "k"] = 1
    with warnings.catch_warnings(action="ignore", category=infosift.InfosiftWarning):
        results = [
            infosift.explain(table, ["v", "w"], "k"),
            infosift.explain(table, "k", "v"),
            infosift.discover(table, "k"),
            infosift.discover(table, "w"),
            infosift.select(table, "k"),
            infosift.select(table, "v"),
            infosift.profile(table),
            infosift.find_errors(table),
        ]
    for result in results:
        assert all((str(result), result.to_json(), result._repr_html_()))
        assert not hasattr(result, "to_html") or "<table" in result.to_html()


def clean_in_a_child(table, path):
    rule = [("depot", "port"), ("tons", "day")]
    RuleSet.fit(table, rule).save(path)
    rules = RuleSet.load(path)
    as_text = {name: list(map(str, table[name].to_list())) for name in table.columns}
    for batch, errors in [
        (table, infosift.find_errors(table, rules=rule)),
        (table, rules.check(table)),
        (as_text, rules.check(as_text)),
    ]:
        assert all((str(errors), str(rules), errors.to_html(), errors.to_json()))
        assert errors.apply(batch, accept="gap")["port"][9] == "Brest"
        assert errors.apply(batch, accept=errors.to_polars())["port"][9] == "Brest"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_cleaning_in_a_forked_child(tmp_path):
    arguments = shipments(), tmp_path / "rules.json"
    clean_in_a_child(*arguments)
    child = multiprocessing.get_context("fork").Process(target=clean_in_a_child, args=arguments)
    child.start()
    child.join(90)
    status = child.exitcode
    child.kill()
    assert status == 0
