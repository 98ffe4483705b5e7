"""Streams, datasets, rows, sparse matrices and Parquet folders; and columns of awkward types."""

import datetime as dt
import itertools
import sys
import tracemalloc
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet
import pytest
import scipy.sparse

import infosift
from infosift import InfosiftWarning, InputError
from infosift._read import open_table

pytestmark = pytest.mark.filterwarnings("ignore:.*estimate is unreliable")
COLUMNS = {"a": [1, 2, None], "b": ["x", "y", "x"]}


def loaded(data, names=None):
    table = open_table(data)
    return {series.name: series.to_list() for series in table.load(names or table.names)}


class Stream:
    def __arrow_c_stream__(self, requested_schema=None):
        return pa.table(COLUMNS).__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize(
    "make",
    [
        Stream,
        lambda: pa.table(COLUMNS).to_reader(max_chunksize=2),
        lambda: pyarrow.dataset.dataset(pa.table(COLUMNS)),
        lambda: pytest.importorskip("duckdb").from_arrow(pa.table(COLUMNS)),
        lambda: pytest.importorskip("ibis").memtable(pa.table(COLUMNS)),
        lambda: [{"a": 1, "b": "x"}, {"b": "y", "a": 2}, {"b": "x"}],
    ],
    ids=["stream", "reader", "dataset", "duckdb", "ibis", "rows"],
)
def test_a_table_can_be_loaded_more_than_once(make):
    table = open_table(make())
    assert loaded(table, ["b"]) == {"b": COLUMNS["b"]}
    assert loaded(table) == COLUMNS


def test_a_stream_needs_no_pyarrow(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert loaded(Stream()) == COLUMNS


@pytest.mark.parametrize("form", ["csr_matrix", "coo_array", "csc_array"])
def test_a_sparse_matrix_is_not_made_dense(form):
    cells = ([2.0, 3.0], ([0, 9_999], [1, 1]))
    matrix = getattr(scipy.sparse, form)(cells, shape=(10_000, 2_000))
    tracemalloc.start()
    columns = loaded(matrix, ["x1"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert columns == {"x1": [2.0, *[0.0] * 9_998, 3.0]}
    assert peak < 10_000 * 2_000


AWKWARD = {
    "offset": pa.array([0, 1, 0], pa.timestamp("s", "+05:30")),
    "interval": pa.array([(1, 2, 3), (1, 2, 4), (1, 2, 3)], pa.month_day_nano_interval()),
    "decimal256": pa.array(map(Decimal, ["1.5", "2", "1.5"]), pa.decimal256(50, 2)),
    "cut": pa.array(pd.cut([1, 9, 2], [0, 5, 10])),
    "list": pa.array([[1], [2], [1]]),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_column_is_harmless_unused_and_works_or_is_named(name, tmp_path, capfd):
    inputs = [pa.table({**COLUMNS, name: AWKWARD[name]})]
    if name in ("offset", "decimal256", "list"):
        pyarrow.parquet.write_table(inputs[0], tmp_path / "a.parquet")
        inputs.append(tmp_path / "a.parquet")
    expected = infosift.entropy(COLUMNS, "b")
    assert infosift.entropy(inputs[0], "b") == expected
    assert "panic" not in capfd.readouterr().err
    for data in inputs:
        assert infosift.entropy(data, "b") == expected
        if name in ("interval", "list") or (name == "decimal256" and data is inputs[-1]):
            with pytest.raises(InputError, match=name):
                infosift.entropy(data, name)
        else:
            assert infosift.entropy(data, name) == expected


def test_periods_keep_their_order():
    quarters = pd.PeriodIndex(["2020Q1", None, "2019Q4"], freq="Q")
    for values in (quarters, list(quarters)):
        assert loaded({"a": values})["a"] == [
            dt.datetime(2020, 1, 1),
            None,
            dt.datetime(2019, 10, 1),
        ]


@pytest.mark.parametrize("hold", [list, lambda values: pd.Series(values, dtype=object)])
def test_equal_numbers_are_one_value_and_text_is_another(hold):
    for values in itertools.permutations([1.0, 1, "1", "P"]):
        assert sorted(loaded({"a": hold(values)})["a"]) == ["'1'", "1", "1", "P"]
    assert infosift.entropy({"a": hold([1.0, 1, "1", "P"])}, "a") == pytest.approx(1.0397, abs=1e-4)


def test_a_word_among_numbers_is_reported():
    with pytest.warns(InfosiftWarning, match="'a' holds text, such as 'n.d.'"):
        loaded({"a": [*range(9), "n.d."]})


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, None])
def test_an_unnamed_index_is_no_column(tmp_path, write):
    frame = pd.DataFrame({"a": [1, 2, 3]}, index=[0, 5, 7])
    for index, names in ((None, ["a"]), ("id", ["a", "id"])):
        data = pa.Table.from_pandas(frame.rename_axis(index))
        if write:
            write(data, data := tmp_path / "a.parquet")
        assert list(loaded(data)) == names


def write_parts(folder, parts):
    for name, values in parts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"a": values}).write_parquet(folder / name)
    return folder


def test_only_folders_of_the_set_itself_count(tmp_path):
    parts = {"year=2019/p": [1], "year=2020/p": [2], "_temporary/0/year=2020/p": [2]}
    folder = write_parts(tmp_path / "a=7" / "_runs" / "set", parts)
    for path in (folder, folder / "**" / "p"):
        with pytest.warns(InfosiftWarning, match="_temporary"):
            assert loaded(path) == {"a": [1, 2], "year": [2019, 2020]}
    assert loaded(folder / "year=2019" / "p") == {"a": [1]}
    with pytest.raises(InputError, match="scan_delta"):
        loaded(write_parts(folder, {"_delta_log/0": [1]}))


def test_parts_may_differ_in_their_kind_of_number_only(tmp_path):
    parts = {"0": [None], "1": [1], "2": [2.5]}
    assert loaded(write_parts(tmp_path, parts)) == {"a": [None, 1.0, 2.5]}
    with pytest.raises(InputError, match="'a' differs"):
        loaded(write_parts(tmp_path, {"3": ["x"]}))
