import csv
import datetime as dt
import gzip
import warnings

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import infosift
from infosift import InfosiftError, InfosiftWarning

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = """\
zip,city,day,amount,count
01001,Orléans,2024-01-31,1234.5,1200
10001,Lyon,2024-02-01,-20.25,7
02139,New York,2024-12-05,,35000
"""
EXPECTED = pl.DataFrame(
    {
        "zip": ["01001", "10001", "02139"],
        "city": ["Orléans", "Lyon", "New York"],
        "day": [dt.date(2024, 1, 31), dt.date(2024, 2, 1), dt.date(2024, 12, 5)],
        "amount": [1234.5, -20.25, None],
        "count": [1200, 7, 35000],
    }
)
EUROPEAN = """\
Ventes 2024;;;;
;;;;
zip;city;day;amount;count
01001;Orléans;31.01.2024;1.234,5;1.200
10001;Lyon;01.02.2024;-20,25;7
02139;New York;05.12.2024;;35.000
"""


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "my [table].csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return infosift.read_table(path, **options)

    return read


def respelled(*pairs):
    text = CLEAN
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def with_days(*days):
    return respelled("2024-01-31", days[0], "2024-02-01", days[1], "2024-12-05", days[2])


READ_QUIETLY = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "tabs": respelled(",", "\t"),
    "windows line ends": respelled("\n", "\r\n"),
    "old mac line ends": respelled("\n", "\r"),
    "empty rows": "\n\n" + respelled("1200\n", "1200\n\n  \n,,,,\n") + "\n,,,,\n",
    "spaces after commas": respelled(",", ", ", "Lyon", '"Lyon"'),
    "trailing separator": respelled("\n", ",\n"),
    "trailing separator in the data only": respelled("00\n", "00,\n"),
    "decomposed accent": respelled("é", "e\u0301"),
    "no-break space": respelled("New York", "New\xa0York"),
    "usual mark": respelled(",,", ",N/A,"),
    "whole numbers with a point": respelled("1200", "1200.0"),
    "thousands commas": respelled("1234.5", '"1,234.5"', "1200", '"1,200"'),
    "accountant's minus": respelled("-20.25", "(20.25)"),
    "trailing minus": respelled("-20.25", "20.25-"),
    "typographic minus": respelled("-20.25", "−20.25"),
    "month names": with_days("31 Jan 2024", "1-Feb-2024", '"December 5, 2024"'),
    "midnights": with_days("2024/01/31 00:00", "2024/2/1", "2024-12-05T00:00:00"),
}
READ_WITH_A_WORD = {
    "european": (
        EUROPEAN.encode("cp1252"),
        "encoding='cp1252', separator=';', header_row=3, day_first=True|header_row=3, decimal=','",
    ),
    "utf-16": (CLEAN.encode("utf-16"), "encoding='utf_16'"),
    "pipes": (respelled(",", "|"), r"separator='\|'"),
    "excel's hint": ("sep=;\n" + respelled(",", ";"), "header_row=2"),
    "title": ('"Sales,\nby city"\n\n' + CLEAN, "header_row=3"),
    "details": ("From,shop,a\nBy,me,b\n\n" + CLEAN, "header_row=4"),
    "comments": ("# a, b, c, d, e, f, g, h, i, j, k\n" + CLEAN, "header_row=2"),
    "no units": (respelled("count\n", "count\n,,,-,-\n"), "row 2 as units"),
    "group names": ("Place,Place,Sale,Sale,Sale\n" + CLEAN, "header_row=2"),
    "units": (respelled("count\n", "count\n,,,EUR,pieces\n"), "row 2 as units"),
    "joined files": (respelled("1200\n", "1200\nzip,city,day,amount,count\n"), "row 3 as the head"),
    "markdown": (
        respelled("count\n", "count\n:---,---,---,---:,---:\n", ",", " | ", "\n", " |\n"),
        r"separator='\|'|row 2 as a line",
    ),
    "total": (CLEAN + "Total,,,1214.25,36207\n", "row 5 as totals"),
    "footnote": (CLEAN + "\nSource: the shop,,,,\n", "row 6 as totals or notes"),
    "day first": (with_days("31/01/2024", "01/02/2024", "05/12/2024"), "day_first=True"),
    "month first": (with_days("1/31/24", "2/1/24", "12/5/24"), "day_first=False|two digits"),
    "rare mark": (respelled(",,", ",?,"), r"missing=\['\?'\]"),
    "currency": (respelled("1234.5", '"$1,234.50"', "-20.25", "-$20.25"), r"numbers in '\$'"),
    "unit": (respelled("1234.5", "1234.5 kg", "-20.25", "-20.25 kg"), "numbers in 'kg'"),
}


@pytest.mark.parametrize("name", READ_QUIETLY)
def test_a_plain_variant_gives_the_clean_table(read, name):
    assert_frame_equal(read(READ_QUIETLY[name]), EXPECTED)


@pytest.mark.parametrize("name", READ_WITH_A_WORD)
def test_a_guess_gives_the_clean_table_and_is_reported(read, name):
    content, report = READ_WITH_A_WORD[name]
    with pytest.warns(InfosiftWarning, match=report):
        assert_frame_equal(read(content), EXPECTED)


def test_options_replace_guesses_and_their_report(read):
    options = {"separator": ";", "decimal": ",", "header_row": 3, "encoding": "cp850"}
    assert_frame_equal(read(EUROPEAN.encode("cp850"), **options), EXPECTED)
    assert read("a,b\n-999,NA\n2,x\n", missing="-999").rows() == [(None, "NA"), (2, "x")]
    assert read("a,b\n1.10,1\n1.1,2\n", text="a")["a"].to_list() == ["1.10", "1.1"]
    assert read('{"a": 1}\tx\n', header_row=0).rows() == [('{"a": 1}', "x")]
    assert read("<html> a,b\n1,2\n", separator=",").columns == ["<html> a", "b"]
    assert read(CLEAN + "Total,,,1,2\n", all_rows=True).height == 4
    assert read("a,b\nc,d\n", header_row=0).to_dict(as_series=False)["x1"] == ["b", "d"]


@pytest.mark.parametrize(
    ("content", "message", "option", "value"),
    [
        ("a\n01/02/2024\n", "'01/02/2024' .*row 2.*day_first", {"day_first": False}, "2024-01-02"),
        ("a\n01/02/24\n", "'01/02/24' .*day_first.*as text", {"text": "a"}, "01/02/24"),
        ("a;b\n2.125;1,2\n", "'2.125' .*row 2.*decimal", {"decimal": ","}, "2125"),
        ("a;b\n7;x\n1,234;y\n", "'1,234' .*row 3.*decimal", {"decimal": ","}, "1.234"),
        ("a;b\n7;x\n1.234;y\n", "'1.234' .*row 3.*decimal", {"decimal": ","}, "1234"),
    ],
)
def test_an_ambiguous_value_is_named_with_its_remedy(read, content, message, option, value):
    with pytest.raises(InfosiftError, match=message):
        read(content)
    assert str(read(content, separator=";", **option)["a"][-1]) == value


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5"] * 2000 + ["007"], ["5"] * 2000 + ["007"]),
        (["5"] * 2000 + ["0.5", "NA"], [5.0] * 2000 + [0.5, None]),
        (["9007199254740993", "NA"], [9007199254740993, None]),
        (["9007199254740993", "NaN"], [9007199254740993, None]),
        (["12345678901234567890123", "1"], ["12345678901234567890123", "1"]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["x" * 200_000], ["x" * 200_000]),
        (["5", "5+"], ["5", "5+"]),
        (["FR", "NA", "US"], ["FR", "NA", "US"]),
        (["Lyon", "lyon"], ["Lyon", "lyon"]),
        (["male", "NA"], ["male", None]),
        (["None", "Some", "-"], ["None", "Some", "-"]),
        (["TRUE", "false", ""], [True, False, None]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (['5" nail', '6" bolt'], ['5" nail', '6" bolt']),
        (["9:05 PM", "08:00:30"], [dt.time(21, 5), dt.time(8, 0, 30)]),
        (
            ["2024-03-01T00:15:00-03:30", "2024-03-01 01:00:00.5Z"],
            [dt.datetime(2024, 3, 1, 3, 45), dt.datetime(2024, 3, 1, 1, 0, 0, 500_000)],
        ),
    ],
)
def test_a_column_keeps_its_meaning(read, cells, values):
    column = read("a,b\n" + "".join(f"{cell},1\n" for cell in cells))["a"].to_list()
    assert column == values
    assert type(column[0]) is type(values[0])


@pytest.mark.parametrize(
    ("content", "names", "height"),
    [
        (",a\n0,x\n1,y\n", ["x0", "a"], 2),
        ("name,2020,2021\nx,1,2\ny,3,4\n", ["name", "2020", "2021"], 2),
        ("0,1,2\n5,7,5\n", ["0", "1", "2"], 1),
        ("a,b,,,\n1,2,x,y,z\n3,4,x,y,z\n", ["a", "b", "x2", "x3", "x4"], 2),
        ("a,b,c\nx,,\n\ny,p,q\nz,r,s\n", ["a", "b", "c"], 3),
        ("kind,n\nTotal,1\nPart,2\nTotal,3\n", ["kind", "n"], 3),
        ('*,^a$,"x,y"\n1,u,01/31/2024x\n2, v,NA\n', ["*", "^a$", "x,y"], 2),
        ("city\nNew York\nLyon\n", ["city"], 2),
        ("a,b\n", ["a", "b"], 0),
    ],
)
def test_the_first_row_is_the_header_unless_shown_otherwise(read, content, names, height):
    table = read(content)
    assert (table.columns, table.height) == (names, height)


NUMBERS = "a,b\n" + "".join(f"{i}.5,x\n" for i in range(30))


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (NUMBERS + "about 3,x\n", "'about 3' .*'a', row 32.* read as text"),
        (NUMBERS + "4", "row 32 has fewer fields"),
        ("5.1,setosa\n4.9,setosa\n", "header_row=0"),
        ("a,a\n1,2\n", "now 'a_2'"),
        ("a,b\nc,d\na,b\n", "row 3 looks like the header"),
        ("a  b\n1  2\n30 4\n", "separator=' '"),
    ],
)
def test_a_doubt_is_reported(read, content, doubt):
    with pytest.warns(InfosiftWarning, match=doubt):
        read(content)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "empty"),
        (NUMBERS + "1,x,y\n", {}, "row 32 has 3 fields"),
        ("amount\n1,5\n2,5\n", {}, "row 2 has 2 fields"),
        ("a,b\nr1,1,2\nr2,3,4\n", {}, "row 2 has 3 fields"),
        ('a,b\n1,"x\n2,y\n', {}, "row 2 and is never closed"),
        ('a,b\n"1,x\n2,y\n', {}, "row 2 and is never closed"),
        (gzip.compress(NUMBERS.encode(), mtime=0)[:-9], {}, "cut short"),
        (CLEAN.encode("utf-16-le"), {}, "UTF-16"),
        (b"a,b\n\x81\x8d,1\n", {}, "encoding"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "not utf-8"),
        ('{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', {}, "JSON"),
        ('[\n  {\n    "a": 1\n  }\n]'.encode("utf-16"), {}, "JSON"),
        ("\n<!DOCTYPE html>\n<p>Not found</p>\n", {}, "web page"),
        (CLEAN, {"encoding": "hex"}, "unknown"),
        (CLEAN, {"separator": ";;"}, "one character"),
        (CLEAN, {"header_row": 9}, "row is empty"),
        (CLEAN, {"text": "zap"}, "Did you mean 'zip'"),
        (CLEAN, {"missing": [-999]}, "takes text"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, **options)


def test_a_flood_of_doubts_is_cut_short(read):
    with pytest.warns(InfosiftWarning) as doubts:
        table = read("a_3" + ",a" * 100 + "\n0" + ",1" * 100 + "\n")
    assert table.columns[:4] == ["a_3", "a", "a_2", "a_4"]
    assert len(doubts) == 21
    assert "79 more" in str(doubts[-1].message)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["µ", "±§±", "€", "Orléans", "™ © ½", "ÉTÉ"])
def test_symbols_do_not_sway_the_encoding(read, word, encoding):
    with warnings.catch_warnings(action="ignore", category=InfosiftWarning):
        table = read(f"{word},b\n{word},1\n".encode(encoding))
    assert table.to_dict(as_series=False) == {word: [word], "b": [1]}


def test_a_line_break_in_a_cell_is_the_same_from_any_system(read):
    for end in ("\n", "\r\n", "\r"):
        assert read('a,b\n"x\ny",1\n'.replace("\n", end)).rows() == [("x\ny", 1)]


def test_the_csv_modules_limit_is_neither_changed_nor_obeyed(read):
    usual = csv.field_size_limit(10)
    try:
        assert read("a,b\n" + "x" * 200_000 + ",1\n").rows() == [("x" * 200_000, 1)]
        assert csv.field_size_limit() == 10
    finally:
        csv.field_size_limit(usual)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("infosift._read.files.MAX_BYTES_READ_WHOLE", 1000)
    for content in (b"a\n" * 1000, gzip.compress(b"a\n" * 1000)):
        with pytest.raises(InfosiftError, match="Parquet"):
            read(content)


PIECES = [*',,,;\t\n\n\n\r" 1a-é$%()²', "07", "2.5", "1,234", "NA", "1/2/2024", "9:30", "Total"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_a_table_or_our_own_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content.encode())
    with warnings.catch_warnings(action="ignore", category=InfosiftWarning):
        try:
            assert infosift.read_table(path).height <= len(content.splitlines())
        except InfosiftError as error:
            assert not isinstance(error.__cause__, pl.exceptions.PolarsError)


def test_adult_as_published(reference_data):
    with pytest.warns(InfosiftWarning, match=r"missing=\['\?'\]"):
        adult = infosift.read_table(reference_data / "afd" / "adult.csv.gz")
    assert adult.shape == (32_561, 15)
    assert adult.row(0)[:3] == (39, "State-gov", 77516)
    assert adult["workclass"].null_count() == 1836
