import datetime as dt
import multiprocessing
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from infosift import InfosiftError, InfosiftWarning
from infosift._encode.column import as_column
from infosift._read import open_table


def loaded(data):
    table = open_table(data)
    return {series.name: series.to_list() for series in table.load(table.names)}


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        ([1, 2.5, None], pl.Float64, [1.0, 2.5, None]),
        (["a", float("nan"), pd.NA], pl.String, ["a", None, None]),
        (["a", 1, None], pl.String, ["a", "1", None]),
        ([np.int64(1), 2], pl.Int64, [1, 2]),
        ([10**50, 1], pl.String, [str(10**50), "1"]),
        ([Decimal("9" * 37), Decimal("0.1")], pl.Decimal, [Decimal("9" * 37), Decimal("0.1")]),
        ([Decimal("9" * 38), Decimal("0.1")], pl.Float64, [1e38, 0.1]),
        ([Decimal(1) / 3, None, Decimal(10**12)], pl.Float64, [1 / 3, None, 1e12]),
        ([Decimal("-Infinity"), Decimal("NaN"), Decimal(1)], pl.Float64, [-np.inf, None, 1.0]),
        ([Decimal("1e-50")], pl.Float64, [1e-50]),
        ([Decimal(10**50 + 1), None], pl.String, [str(10**50 + 1), None]),
        (range(2), pl.Int64, [0, 1]),
        (np.array([1.5], np.float16), pl.Float64, [1.5]),
        (np.array([1, 2], ">i4"), pl.Int32, [1, 2]),
        (np.array(["2024-01-02", "NaT"], "M8[s]"), pl.Datetime, [dt.datetime(2024, 1, 2), None]),
        (np.array([3], "m8[10us]"), pl.Duration, [dt.timedelta(microseconds=30)]),
        (np.array([1, 2, "NaT"], "m8[ps]"), pl.Int64, [1, 2, None]),
        (np.array([1, 2**62], "m8[s]"), pl.Int64, [1, 2**62]),
        ([np.datetime64("2024-01-02"), None], pl.Date, [dt.date(2024, 1, 2), None]),
        (np.ma.array([1, 2], mask=[False, True]), pl.Int64, [1, None]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), pl.Int64, [2**60 + 1, None]),
        (pd.Series([True, None], dtype="boolean"), pl.Boolean, [True, None]),
        (pd.Series(["a", None]), pl.String, ["a", None]),
        (pd.Series(["a", 1, np.nan]), pl.String, ["a", "1", None]),
        (pd.Series([30, None, 10], dtype="Int8").astype("category"), pl.Enum, ["30", None, "10"]),
        (pd.cut([1, 9], [0, 5, 10]), pl.Enum, ["(0, 5]", "(5, 10]"]),
        (pd.to_datetime(["2024-01-01 01:00+01:00"]), pl.Datetime, [dt.datetime(2024, 1, 1)]),
        (pd.period_range("2024-01", periods=1, freq="M"), pl.Datetime, [dt.datetime(2024, 1, 1)]),
        (pa.array([7, None, 7]).dictionary_encode(), pl.Categorical, ["7", None, "7"]),
        (pa.chunked_array([[1], [None]]), pl.Int64, [1, None]),
    ],
)
def test_a_column_keeps_its_values_and_kind(values, dtype, expected):
    (series,) = open_table({"a": values}).load(["a"])
    assert series.dtype == dtype
    assert series.to_list() == expected


@pytest.mark.parametrize("hold", [list, lambda values: pd.Series(values, dtype=object)])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([Decimal("sNaN"), Decimal(1), Decimal("NaN")], [None, Decimal(1), None]),
        ([np.timedelta64(1), None], [dt.timedelta(milliseconds=1), None]),
    ],
)
def test_values_that_cannot_be_hashed_are_read(hold, values, expected):
    assert loaded({"a": hold(values)})["a"] == expected


@pytest.mark.parametrize("make", [np.datetime64, np.timedelta64, pd.Timestamp, pd.Timedelta])
@pytest.mark.parametrize("missing", [None, np.nan, pd.NaT, pd.NA, np.datetime64("NaT", "s")])
def test_a_list_of_times_keeps_its_nanoseconds(make, missing):
    one, two = (make(n, "ns") if make.__module__ == "numpy" else make(n) for n in (1, 2))
    (series,) = open_table({"a": [one, missing, two]}).load(["a"])
    assert series.dtype.is_temporal()
    assert series.to_physical().to_list() == [1, None, 2]


@pytest.mark.parametrize("far", [dt.datetime(9999, 1, 1), np.datetime64("9999-01-01")])
@pytest.mark.parametrize("kind", [np.datetime64, pd.Timestamp])
def test_a_time_too_far_off_for_nanoseconds_is_not_wrapped(far, kind):
    times = [kind(np.datetime64("2024-01-01", "ns")), far]
    assert loaded({"a": times})["a"] == [dt.datetime(2024, 1, 1), dt.datetime(9999, 1, 1)]


@pytest.mark.parametrize(
    ("make", "other"), [(np.datetime64, dt.datetime(1970, 1, 2)), (np.timedelta64, dt.timedelta(1))]
)
def test_nanoseconds_are_kept_beside_pythons_times(make, other):
    (series,) = open_table({"a": [make(1, "ns"), other]}).load(["a"])
    assert series.to_physical().to_list() == [1, 86_400 * 10**9]


@pytest.mark.parametrize(
    "values",
    [
        [pd.Timestamp(1), pd.Timestamp(2), dt.datetime(9999, 1, 1)],
        [np.datetime64(1, "ns"), np.datetime64(2, "ns"), np.datetime64("9999-01-01")],
        [np.datetime64(1, "ns"), np.datetime64(2, "ns"), "unknown"],
        [pd.Timedelta(1), pd.Timedelta(2), dt.timedelta.max],
        [np.timedelta64(2**62, "s"), np.timedelta64(0, "s"), "unknown"],
        [np.timedelta64(1, "ps"), np.timedelta64(2, "ps"), np.timedelta64(1, "ns")],
        [dt.timedelta.max, dt.timedelta(0), dt.timedelta(1)],
    ],
)
def test_times_that_share_no_unit_stay_distinct(values):
    assert len(set(loaded({"a": values})["a"])) == 3


def test_nanoseconds_keep_their_order_beside_a_zoned_time():
    values = [np.datetime64(2, "ns"), dt.datetime.fromisoformat("1970-01-01T10:00+09:00"), None]
    (series,) = open_table({"a": values}).load(["a"])
    assert series.to_physical().to_list() == [2, 3600 * 10**9, None]


def test_a_list_of_timestamps_keeps_its_zone():
    (series,) = open_table({"a": [pd.Timestamp("2024-01-01", tz="Asia/Tokyo")]}).load(["a"])
    assert series.dtype.time_zone == "Asia/Tokyo"


def test_equal_times_among_text_are_one_category():
    values = [pd.Timestamp("2024-01-01"), dt.datetime(2024, 1, 1), "unknown"]
    assert len(set(loaded({"a": values})["a"])) == 2


def test_names_become_text():
    assert loaded(np.arange(4).reshape(2, 2)) == {"x0": [0, 2], "x1": [1, 3]}
    assert loaded(pd.DataFrame([[1, "a"]], index=[5])) == {"0": [1], "1": ["a"]}
    assert loaded(np.array([(1, "a")], [("n", int), ("s", "U1")])) == {"n": [1], "s": ["a"]}


def test_a_lazy_frame_computes_only_the_columns_asked_for():
    frame = pl.LazyFrame({"*": [1], "^b$": [2], "c": ["x"]})
    table = open_table(frame.with_columns(pl.col("c").cast(pl.Int64)))
    assert [series.item() for series in table.load(["^b$", "*", "*"])] == [2, 1, 1]
    with pytest.raises(InfosiftError, match="cannot be read"):
        table.load(["c"])


def test_a_nested_column_is_refused_only_when_used():
    plain, nested = open_table(pd.DataFrame({"a": [1], "b": [[1]]})).load(["a", "b"])
    assert len(as_column(plain)) == 1
    with pytest.raises(InfosiftError, match="'b'"):
        as_column(nested)


def test_unaligned_indexes_pair_by_position():
    with pytest.warns(InfosiftWarning, match="by position"):
        columns = loaded({"a": pd.Series([1, 2]), "b": pd.Series([3, 4], index=[1, 0])})
    assert columns == {"a": [1, 2], "b": [3, 4]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"a": [1, 2], "b": [1]}, "'a' has 2 rows and 'b' has 1"),
        ({"a": 1}, "'a' must be a list"),
        ({"a": np.ones((2, 2))}, "1-D"),
        (np.ones(3), "2-D"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "2 columns are named 'a'"),
        (None, "not NoneType"),
    ],
)
def test_a_wrong_shape_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        open_table(data)


def test_pandas_needs_no_pyarrow():
    code = (
        "import sys; sys.modules['pyarrow'] = None\n"
        "import pandas as pd; from infosift._read import open_table\n"
        "frame = pd.DataFrame({'a': ['x', None], 'b': pd.array([1, None])})\n"
        "assert list(map(list, open_table(frame).load('ab'))) == [['x', None], [1, None]]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_reads_every_kind_of_input(tmp_path, penguins_csv):
    frame = pl.concat([pl.read_csv(penguins_csv, null_values="NA")] * 400)
    frame.write_parquet(tmp_path / "a.parquet")
    inputs = [
        frame,
        frame.rechunk().lazy().filter(pl.col("year") > 2007),
        frame.fill_null(0).to_pandas().astype({"island": "category", "year": "Int64"}),
        frame.to_arrow(),
        frame.to_dict(as_series=False),
        np.arange(400_000).reshape(-1, 4),
        penguins_csv,
        tmp_path / "a.parquet",
    ]
    expected = list(map(loaded, inputs))

    def check():
        assert list(map(loaded, inputs)) == expected
        with pytest.raises(ValueError, match="cannot be read"):
            loaded(pl.LazyFrame({"a": ["x"]}).cast(pl.Int64))
        with pytest.raises(InfosiftError, match="rechunk"):
            loaded(frame.lazy())

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(300)
    assert child.exitcode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_child_forked_before_the_import_reads_too(penguins_csv):
    code = (
        "import os, signal, sys, polars\n"
        "polars.read_csv(sys.argv[1])\n"
        "if os.fork() == 0:\n"
        "    signal.alarm(60)\n"
        "    import infosift\n"
        "    os._exit(infosift.read_table(sys.argv[1]).height != 344)\n"
        "assert os.wait()[1] == 0"
    )
    subprocess.run([sys.executable, "-c", code, penguins_csv], check=True)
