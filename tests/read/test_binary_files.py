import datetime as dt
import gzip

import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

import infosift
from infosift import InfosiftError, InfosiftWarning
from infosift._read import open_table

TABLE = pl.DataFrame(
    {
        "zip": ["01001", "10001", "02139"],
        "day": [dt.date(2024, 1, 31), dt.date(2024, 2, 1), None],
        "clock": [dt.time(9, 30), dt.time(23, 59, 1), dt.time(1)],
        "tiny": [1e-12, 0.1234567890123, 1.234],
        "count": [1, 2, 3],
        "paid": [True, False, True],
    }
)


@pytest.mark.parametrize("write", ["write_parquet", "write_ipc", "write_ipc_stream", "write_excel"])
def test_the_format_is_told_by_content_gzipped_or_not(tmp_path, write):
    path = tmp_path / "table [1].xlsx"
    getattr(TABLE, write)(path)
    assert_frame_equal(infosift.read_table(path), TABLE, check_exact=True)
    whole = path.read_bytes()
    path.write_bytes(gzip.compress(whole))
    assert_frame_equal(infosift.read_table(str(path)), TABLE, check_exact=True)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InfosiftError, match="damaged"):
        infosift.read_table(path)


def test_a_workbook_with_notes_a_title_and_an_offset(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"date_1904": True}) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["note", "see the next sheet"])
        TABLE.write_excel(book, "Sales", position="B4")
        book.get_worksheet_by_name("Sales").write("B2", "Sales of 2024")
    with pytest.warns(InfosiftWarning, match="sheet='Sales', header_row=4"):
        assert_frame_equal(infosift.read_table(path), TABLE, check_exact=True)
    assert infosift.read_table(path, sheet="Notes").rows() == [("see the next sheet",)]
    with pytest.raises(InfosiftError, match="it has 'Notes', 'Sales'"):
        infosift.read_table(path, sheet="sales")


def test_parquet_folders_and_patterns_are_scanned(tmp_path):
    TABLE.write_parquet(tmp_path / "set", partition_by="count")
    (tmp_path / "set" / "_SUCCESS").touch()
    for path in (tmp_path / "set", tmp_path / "set" / "*" / "*.parquet"):
        table = open_table(path)
        assert isinstance(table.frame, pl.LazyFrame)
        assert_frame_equal(pl.DataFrame(table.load(["count", "zip"])), TABLE["count", "zip"])
    (tmp_path / "set" / "more.csv").write_text("a\n1\n")
    with pytest.raises(InfosiftError, match=r"more\.csv is not Parquet"):
        open_table(tmp_path / "set")


def test_a_path_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv: there is no such file"):
        open_table(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="paths are local"):
        open_table("file:///table.csv")
    with pytest.raises(ValueError, match="holds no files"):
        open_table(tmp_path)
    TABLE.write_parquet(tmp_path / "a.parquet")
    with pytest.raises(ValueError, match="take no options"):
        infosift.read_table(tmp_path / "a.parquet", separator=";")


@pytest.mark.parametrize("keys", [["3.1", "3.10"], ["01001", "1001"], ["01-02-2024", "01-03-2024"]])
def test_the_keys_of_folders_are_neither_merged_nor_guessed(tmp_path, keys):
    for key in keys:
        (folder := tmp_path / f"key={key}").mkdir()
        pl.DataFrame({"a": [1]}).write_parquet(folder / "part.parquet")
    assert infosift.read_table(tmp_path)["key"].to_list() == keys
