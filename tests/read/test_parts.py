"""Folders of Parquet files, and the dictionaries of Parquet and Arrow."""

import datetime as dt
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

from infosift import InputError, read_table

NOON = dt.datetime(2021, 5, 6, 12)


def read_parts(folder, *parts):
    for at, part in enumerate(parts):
        part.alias("a").to_frame().write_parquet(folder / f"{at}.parquet")
    return read_table(folder)["a"]


def ticks(count, dtype):
    return pl.Series([count]).cast(dtype)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("parts", "values"),
    [
        ([ticks(7, pl.Datetime("ns")), ticks(2, pl.Datetime("ms"))], [7, 2_000_000]),
        ([ticks(7, pl.Duration("us")), ticks(2, pl.Duration("ms"))], [7, 2000]),
        ([ticks(7, pl.Datetime("us")), ticks(1, pl.Date)], [7, 86_400_000_000]),
        (
            [ticks(7, pl.Datetime("us", "UTC")), ticks(2, pl.Datetime("ms", "Asia/Tokyo"))],
            [7, 2000],
        ),
        ([pl.Series(["x"]), pl.Series(["y"], dtype=pl.Categorical)], ["x", "y"]),
        ([pl.Series([word], dtype=pl.Enum([word])) for word in "xy"], ["x", "y"]),
        ([ticks(-1, pl.Int8), pl.Series([2**64 - 1], dtype=pl.UInt64)], [-1, 2**64 - 1]),
        ([pl.Series([None]), ticks(3, pl.Datetime("ms"))], [None, 3]),
    ],
)
def test_parts_of_kindred_types_keep_every_value(tmp_path, parts, values, order):
    assert read_parts(tmp_path, *parts[::order]).to_physical().to_list() == values[::order]


@pytest.mark.parametrize("write", ["write_parquet", "write_ipc", "write_ipc_stream"])
@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128, pl.List(pl.Int128)])
def test_integers_that_pyarrow_lacks_are_read(write, dtype, tmp_path):
    values = [[2**100], [1]] if dtype.is_nested() else [2**100, 1]
    table = pl.DataFrame({"id": values}, {"id": dtype})
    getattr(table, write)(tmp_path / "table")
    assert read_table(tmp_path / "table").equals(table)


def test_decimals_keep_the_finest_scale(tmp_path):
    values = [Decimal("1.5"), Decimal("2.125")]
    assert read_parts(tmp_path, *(pl.Series([value]) for value in values)).to_list() == values


@pytest.mark.parametrize(
    "parts",
    [
        [pl.Series([2**60, 2**60 + 1]), pl.Series([0.5])],
        [pl.Series([NOON]), pl.Series([NOON]).dt.replace_time_zone("UTC")],
        [ticks(7, pl.Datetime("ns")), pl.Series([dt.datetime(9999, 1, 1)])],
        [pl.Series([True]), pl.Series([2])],
    ],
)
def test_parts_that_no_one_type_holds_are_refused(tmp_path, parts):
    with pytest.raises(InputError, match="'a'"):
        read_parts(tmp_path, *parts)


@pytest.mark.parametrize(
    ("keys", "values"),
    [
        (["00501", "90210"], ["00501", "90210"]),
        (["+33", "+49"], ["+33", "+49"]),
        (["12E3", "14E5"], ["12E3", "14E5"]),
        (["inf", "nan"], ["inf", "nan"]),
        (["1.5", f"{2**60}", f"{2**60 + 1}"], ["1.5", f"{2**60}", f"{2**60 + 1}"]),
        (["007", "__HIVE_DEFAULT_PARTITION__"], ["007", None]),
        (["-3", "__HIVE_DEFAULT_PARTITION__"], [-3, None]),
        (["1", "2.5"], [1.0, 2.5]),
        (["2021-05-06"], [NOON.date()]),
        (["2021-05-06%2012%3A00%3A00"], [NOON]),
        (["false", "true"], [False, True]),
    ],
)
def test_a_folders_key_is_typed_only_if_that_keeps_it(tmp_path, keys, values):
    for at, key in enumerate(keys):
        (tmp_path / f"k={key}").mkdir()
        pl.DataFrame({"at": [at]}).write_parquet(tmp_path / f"k={key}" / "part.parquet")
    assert read_table(tmp_path).sort("at")["k"].to_list() == values


def test_a_key_that_the_parts_hold_keeps_their_type(tmp_path):
    table = pl.DataFrame({"shop": ["11", "12"], "n": [1, 2]})
    table.write_parquet(tmp_path / "set", partition_by="shop")
    assert read_table(tmp_path / "set").equals(table)


@pytest.mark.parametrize("asked", [".", "t", "t/data", "t/data/*.parquet", "t/**/*.parquet"])
@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_table_with_a_history_is_refused_however_it_is_named(tmp_path, log, name, asked):
    (tmp_path / "t" / log).parent.mkdir(parents=True)
    (tmp_path / "t" / log).touch()
    (tmp_path / "t" / "data").mkdir()
    pl.DataFrame({"a": [1]}).write_parquet(tmp_path / "t" / "data" / "0.parquet")
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / asked)


@pytest.mark.parametrize("form", ["file", "stream", "parquet", "folder"])
def test_a_dictionary_holds_categories_whatever_its_values(tmp_path, form):
    columns = {"^n$": [30, None, 7], "real": [0.5, 1.5, 0.5], "day": [NOON.date()] * 3}
    table = pa.table({name: pa.array(cells).dictionary_encode() for name, cells in columns.items()})
    table, path = table.append_column("plain", pa.array([1, 2, 3])), tmp_path / "t"
    if form in ("parquet", "folder"):
        pyarrow.parquet.write_table(table, path)
    else:
        with getattr(pa.ipc, f"new_{form}")(path, table.schema) as writer:
            writer.write_table(table)
    read = read_table(tmp_path if form == "folder" else path)
    assert read.dtypes == [pl.Categorical] * 3 + [pl.Int64]
    assert read.row(0) == ("30", "0.5", "2021-05-06", 1)
    assert read.row(1)[0] is None
