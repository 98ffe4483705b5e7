"""Files as other programs and people really write them."""

import io
import re
from datetime import date, datetime, time

import numpy as np
import pytest
import xlsxwriter

from infosift import InputError

SILENT = "^$"
DAY, MONTH, TEN = date(2019, 2, 24), date(2019, 2, 1), datetime(2019, 2, 24, 10)


def column_of(cells):
    return "a\tb\n" + "".join(f"{cell}\tx\n" for cell in cells)


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("2019-02", MONTH, SILENT),
        ("2019M02", MONTH, SILENT),
        ("2019-Q2", date(2019, 4, 1), SILENT),
        ("02/2019", MONTH, SILENT),
        ("February 2019", MONTH, SILENT),
        ("Feb-19", MONTH, "'Feb-19' .* 2019-02-01"),
        ("24Feb2019", DAY, SILENT),
        ("24FEB19", DAY, "2019-02-24.*1950 to 2049"),
        ("2019-Feb-24", DAY, SILENT),
        ("Feb. 24th, 2019", DAY, SILENT),
        ("Sunday, 24 February 2019", DAY, SILENT),
        ("2019年2月24日", DAY, SILENT),
        ("24-02-19", DAY, "'24-02-19' .* 2019-02-24.* last"),
        ("2/24/55", date(1955, 2, 24), "1955-02-24.*1950 to 2049"),
        ("24.02.69", date(1969, 2, 24), "1969-02-24"),
        ("24-Feb-45", date(2045, 2, 24), "2045-02-24"),
        ("24-Feb-85", date(1985, 2, 24), "1985-02-24"),
        ("2019-02-24 10:00:00 UTC", TEN, SILENT),
        ("2019-02-24 10:00 GMT", TEN, SILENT),
        ("2019-02-24 9:30 -00:30", TEN, SILENT),
        ("2019-02-24T11:00+01:00[Europe/Berlin]", TEN, SILENT),
        ("Sun, 24 Feb 2019 15:30:00 +0530", TEN, SILENT),
        ("Sun Feb 24 10:00:00 UTC 2019", TEN, SILENT),
        ("Sun Feb 24 2019 11:00:00 GMT+0100 (Central European Standard Time)", TEN, SILENT),
        ("2/24/2019, 10:00 AM", TEN, "day_first=False"),
        ("24FEB2019:10:00:00", TEN, SILENT),
        ("24/Feb/2019:11:00:00 +0100", TEN, SILENT),
        ("2019-02-24 10:01:02.5", datetime(2019, 2, 24, 10, 1, 2, 500_000), SILENT),
        ("10:00", time(10), SILENT),
        ("USD 1.50", 1.5, "numbers in 'USD'"),
        ("-R$ 1.234,50", -1234.5, r"numbers in 'R\$'"),
        ("－１２．５", -12.5, SILENT),
        ("9 254,211", 9254.211, "decimal=','"),
        ("12,34,567.5", 1234567.5, SILENT),
        ("1.50 EUR", 1.5, "numbers in 'EUR'"),
    ],
)
def test_a_spelling_gives_its_value(read_and_listen, cell, value, message):
    table, said = read_and_listen(column_of([cell, "NA"]))
    assert table["a"].to_list() == [value, None]
    assert re.search(message, said)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01-02-19", "03-04-19"], "day or the month first.*day_first"),
        (["2019-02-24 11:00 CST", "2019-02-24 11:00 IST"], "11:00 CST' .* dates"),
        (["24 février 2019", "3 mars 2019"], "'24 février 2019' .* dates"),
        (["20190224T101500"], "dates"),
        (["1.2M", "300K"], "numbers"),
        (["2019-W08", "2019-W09"], "dates"),
        (["2019-02-24 10:00 Europe/Berlin"], "dates"),
        (["2019-02-28", "2019-02-30"], "'2019-02-30' .*row 3.* dates"),
        (["2019-02-28"] * 9 + ["soon"], "'soon' .*row 11.* dates"),
        (["1", "2", "3"] * 4 + ["refused"], "'refused' .*row 14.* numbers"),
        (["USD 1.50", "EUR 2.25"], "'EUR 2.25' .* numbers"),
        (["THB 1.50", "THB 2.25"], "numbers"),
        (["3 kg", "20 g"], "numbers"),
        (["0.7", "<0.5"], "'<0.5'"),
        (["3.1", "3.9", "3.10"], "'3.10' .*row 4.*versions.*decimal"),
        (["2019.1", "2019.10"], "versions"),
        (["09:00-17:00", "09:00-12:00"], SILENT),
        (["12A", "14C"], SILENT),
        (["E11.9", "I10.0"], SILENT),
        (["12 Main Street", "3 Mill Lane"], SILENT),
        (["MARCH1", "SEPT2"], SILENT),
        ([f"{n:05}" for n in range(9990, 10300)], SILENT),
    ],
)
def test_text_is_reported_if_it_is_nearly_all_dates_or_numbers(read_and_listen, cells, message):
    table, said = read_and_listen(column_of(cells))
    assert table["a"].to_list() == cells
    assert re.search(message, said)


def test_prices_with_and_without_a_last_zero_are_no_versions(read_and_listen):
    table, said = read_and_listen(column_of(["2.5", "2.50", "3.05"]))
    assert (table["a"].to_list(), said) == ([2.5, 2.5, 3.05], "")
    table, said = read_and_listen(column_of(["2.5", "2.50"]), decimal=".")
    assert (table["a"].to_list(), said) == ([2.5, 2.5], "")


def test_versions_in_a_workbook_stay_apart(read_and_listen):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["python", "3.1", "3.10"])
    assert read_and_listen(content.getvalue())[0]["python"].to_list() == ["3.1", "3.10"]


@pytest.mark.parametrize("separator", ",\t")
def test_lists_of_answers_do_not_decide_the_mark_of_prices(read_and_listen, separator):
    rows = 'answers|price\n"1,2"|2.125\n"1,3"|3.500\n'.replace("|", separator)
    table, said = read_and_listen(rows)
    assert table["price"].to_list() == [2.125, 3.5]
    assert re.search("'2.125' .* decimal", said)


def test_points_that_may_part_thousands_are_reported(read_and_listen):
    assert re.search("'3.608' .* decimal", read_and_listen(column_of(["3.608", "692"]))[1])


def test_a_point_taken_for_thousands_on_anothers_word_is_reported(read_and_listen):
    table, said = read_and_listen("price;count\n12,50;2.125\n3,99;3.500\n")
    assert table["count"].to_list() == [2125, 3500]
    assert re.search("'2.125' .* thousands", said)


@pytest.mark.parametrize("rows", [(4, 19), (4, 5), (7,)])
def test_an_unpaired_quote_loses_no_row(read_and_listen, rows):
    cells = ['"big nail' if row in rows else "bolt" for row in range(30)]
    table, said = read_and_listen(column_of(cells))
    assert table["a"].to_list() == cells
    assert f"row {rows[0] + 2} " in said
    with pytest.raises(InputError, match=f"row {rows[0] + 2} "):
        read_and_listen(column_of(cells).replace("\t", ","))


def test_quotes_that_pair_up_by_accident_are_reported(read_and_listen):
    assert "row 3 " in read_and_listen(column_of(["nut", '"big nail', "bolt", 'nail 5"']))[1]
    assert read_and_listen('a,b\n1,"Main Street\nLyon, France"\n')[1] == ""


@pytest.mark.parametrize("title", ["", "Population\n\n"])
@pytest.mark.parametrize(
    "names",
    ["country,2019,2020,2021", "country,2020,2010,1995", "country,2019-01,2019-02,2019-03"],
)
def test_years_may_be_a_header(read_and_listen, title, names):
    table, _ = read_and_listen(f"{title}{names}\nChad,1.5,2.5,3\nPeru,4,5.5,6\n")
    assert (table.columns, table.height) == (names.split(","), 2)


def test_years_over_words_are_a_header(read_and_listen):
    table, said = read_and_listen("country,2000,2010\nChad,low,mid\n")
    assert (table.columns, said) == (["country", "2000", "2010"], "")


def test_years_over_years_are_data(read_and_listen):
    assert read_and_listen("Chad,1995,2020\nPeru,2001,2003\n")[0].height == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('"a" "b"\n"1" 1.5 "x y"\n"2" 2.5 "z"\n', "first field"),
        ("a b\nr1 1.5 x\nr2 2.5 z\n", "first field"),
        ("a\tb\nr1\t1.5\tx\nr2\t2.5\tz\n", "first field"),
        ("Run of today\na b\n1.5 x\n2.5 z\n", "header_row=2"),
        ("  a  b\n1.5  x\n2.5  z\n", "separator=' '"),
    ],
)
def test_columns_between_spaces(read_and_listen, content, message):
    table, said = read_and_listen(content)
    assert (table.columns, table["a"].to_list()) == (["a", "b"], [1.5, 2.5])
    assert message in said


@pytest.mark.parametrize("separator", " ,\t")
@pytest.mark.parametrize("above", ["", "Written by a test of the reader\n"])
def test_numpys_header(read_and_listen, separator, above):
    header = above + separator.join("abc")
    np.savetxt(file := io.StringIO(), [[1.5, 2, 3], [4, 5, 6]], delimiter=separator, header=header)
    table, _ = read_and_listen(file.getvalue())
    assert table.to_dict(as_series=False) == {"a": [1.5, 4], "b": [2, 5], "c": [3, 6]}


@pytest.mark.parametrize(
    ("more", "rows"),
    [
        (
            'Your age,Your pet,Mark\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}",\n',
            "2 and 3",
        ),
        ("Your age,Your pet,Your mark\nyears,Response,points\n", "2 and 3"),
        ("Your age,Your pet,Your mark\n", "2"),
    ],
)
def test_a_surveys_further_headers_are_no_answers(read_and_listen, more, rows):
    table, said = read_and_listen(f"Q1,Q2,Q3\n{more}30,cat,1\n41,dog,2\n25,cat,2\n")
    assert table["Q1"].to_list() == [30, 41, 25]
    assert f"row {rows} as" in said


def test_a_short_row_is_not_hidden_by_quoted_separators(read_and_listen):
    assert "row 3 has fewer" in read_and_listen('a,b,c\n"x,y,z",1,2\nw,3\n')[1]


@pytest.mark.parametrize("block", [1, 700, 1 << 20])
def test_columns_read_together_do_not_sway_each_other(read_and_listen, monkeypatch, block):
    monkeypatch.setattr("infosift._read.text.cells._BLOCK_CELLS", block)
    columns = {
        "whole": ("7", "?", 7, None),
        "code": ("7", "007", "7", "007"),
        "late fraction": ("7", "0.25", 7.0, 0.25),
        "real": ("1.05", "-", 1.05, None),
        "word": ("x", "-", "x", "-"),
        "day": ("2019-02-24", "", DAY, None),
    }
    lines = [",".join(cells[at] for cells in columns.values()) for at in (0, 1)]
    table, _ = read_and_listen("\n".join([",".join(columns), *[lines[0]] * 300, lines[1]]))
    assert table[[0, -1]].rows() == [tuple(c[at] for c in columns.values()) for at in (2, 3)]


@pytest.mark.parametrize(
    ("content", "last", "message"),
    [
        ('id\tw\tn\n1\t"big nail\t2\n2\tnail 5"\t3\n3\tx\t4\n', [3, 4], "seems to hold whole rows"),
        ('id\tw\n1\t"big" nail\n2\tbig nail\n', ['"big" nail', "big nail"], "count as letters"),
        ('ans,price\n"1,2",2.125\n"1,3",3.250\n"2,3",4\n', [2.125, 3.25, 4], "'price'"),
        ('ans,price\n"1,25",2.125\n"0,1",3.250\n"2,3",4\n', [2.125, 3.25, 4], "'price'"),
        ('ans,n\n"1,2","1,200"\n"1,3","3,450"\n"2,3",900\n', [1200, 3450, 900], "decimal"),
        ("b,a\nx,1.125\ny,2\nz,3.375\n", [1.125, 2, 3.375], "as a decimal mark"),
        ("b,a\nx,1.125\ny,2.000\nz,3.375\n", [1.125, 2, 3.375], SILENT),
        ("a,b\nx,5 Elm Rd\ny,12 Elm Rd\n", ["5 Elm Rd", "12 Elm Rd"], SILENT),
        ("a,v\nx,1.1\nx,1.10\nx,1.100\n", ["1.1", "1.10", "1.100"], "as versions do"),
        ('"a","b"\n"1",1.5,"x"\n"2",2.5,"z"\n', ["x", "z"], "first field of each row"),
        ("a,region\n1,NA\n2,EMEA\n3,APAC\n", ["NA", "EMEA", "APAC"], SILENT),
        ("3,4,yes\n1,7,no\n5,2,yes\n", ["no", "yes"], "header_row=1"),
        *((column_of([cell]), ["x"], "does not fit") for cell in ("2019-2", "Feb '19", "1.5D+03")),
        (column_of(f"24.03.{day:02}" for day in range(1, 13)), ["x"] * 12, "come last"),
    ],
)
def test_a_doubtful_file_is_read_rightly_or_with_a_message(read_and_listen, content, last, message):
    table, said = read_and_listen(content)
    assert table[:, -1].to_list() == last
    assert re.search(message, said)


def test_dotted_dates_say_that_they_ignore_day_first(read_and_listen):
    assert "has its day first" in read_and_listen("a\n03.04.2024\n", day_first=False)[1]


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_the_numbers_of_a_workbook_keep_their_values(read_and_listen, options):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["typed", "21,5", "33,25", "0,75"])
        sheet.write_column(0, 1, ["stored", 2.125, 3.375, 4])
    table, _ = read_and_listen(file.getvalue(), **options)
    assert table.rows() == [(21.5, 2.125), (33.25, 3.375), (0.75, 4)]
