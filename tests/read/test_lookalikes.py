"""Files in which one thing looks like another: a name like a format, a code like a number."""

import io

import numpy as np
import pytest

from infosift import InputError
from infosift._read import open_table


def column_of(cells):
    return "k\ta\n" + "".join(f"{at}\t{cell}\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize("name", ["PAR1", "PAR10", "ARROW1", "BZh91AY", "PK", "7z"])
def test_a_first_name_is_no_format(read_and_listen, name):
    table, said = read_and_listen(f"{name},b\n5,6\n")
    assert (table.to_dicts(), said) == ([{name: 5, "b": 6}], "")


def test_a_pointer_to_git_lfs_is_no_table(read_and_listen):
    with pytest.raises(InputError, match="git lfs pull"):
        read_and_listen("version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 12\n")


@pytest.mark.parametrize("row", ['"t","{}","7"', 't,"{}",7', "t,{},7"])
@pytest.mark.parametrize("tags", ["x;y;z", "x|y|z", "x\ty\tz", "x;y;z;u;v"])
@pytest.mark.parametrize("names", ["task,tags,n", "task,tags,n,spare,more"])
def test_a_list_within_a_field_gives_no_separator(read_and_listen, names, row, tags):
    table, _ = read_and_listen(f"{names}\n" + f"{row.format(tags)}\n" * 6)
    assert table.select("task", "tags", "n").rows() == [("t", tags, 7)] * 6


@pytest.mark.parametrize("last", ["", " ", '" "', '""'])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_blank_field_past_the_header_shifts_nothing(read_and_listen, separator, last):
    content = '"lap","time"\n' + "".join(f'"l{n}",{n},{last}\n' for n in range(5))
    table, _ = read_and_listen(content.replace(",", separator))
    assert table.rows() == [(f"l{n}", n) for n in range(5)]


def test_a_note_past_the_header_shifts_nothing(read_and_listen):
    with pytest.raises(InputError, match="row 3 has 3 fields"):
        read_and_listen('"lap","time"\n"a",1,\n"b",2,"wet"\n"c",3,\n')


@pytest.mark.parametrize("title", ["", "Staff survey\n\n"])
@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,Way,,Age\n,Bus,Car,Response", ["id", "Way - Bus", "Way - Car", "Age"]),
        ("id,Way,,Age\n,Bus,Car,", ["id", "Way - Bus", "Way - Car", "Age"]),
        ("id,Way,,\n,2019,2020,2021", ["id", "Way - 2019", "Way - 2020", "Way - 2021"]),
        ("id,Way,Why,Age\nResponse,Response,Response,Response", ["id", "Way", "Why", "Age"]),
    ],
)
def test_a_header_of_two_rows_is_joined(read_and_listen, title, header, names):
    table, said = read_and_listen(f"{title}{header}\n1,Bus,,30\n2,,Car,41\n3,Bus,Car,52\n")
    assert (table.columns, table["id"].to_list()) == (names, [1, 2, 3])
    assert "second row of the header" in said


@pytest.mark.parametrize(
    "content",
    [
        "id,a,\n,x,note\n2,y,\n,z,\n",
        "id,a,b\n,x,u\n2,y,v\n3,z,w\n",
        "id,a,,c\n,5,x,3\n2,6,y,4\n3,7,y,4\n",
        "id,sent,got\n1,Response,Response\n2,Request,Open\n3,Request,Error\n",
        "id,sent,got\n1,Response,Response\n2,Request,Response\n3,Request,Error\n",
    ],
)
def test_a_first_row_with_gaps_is_data(read_and_listen, content):
    assert read_and_listen(content)[0].height == 3


@pytest.mark.parametrize(
    "first",
    [
        "who,what,where\n" + "Ann,tea,Rome\n" * 4,
        "who,n\n" + "Ann,3\n" * 12,
        "who,what\n" + "Ann,tea\n" * 12,
    ],
)
def test_a_table_above_a_wider_one_is_no_title(read_and_listen, first):
    content = f"{first}\na,b,c,d,e,f,g\n" + "x,1,2,3,4,5,6\n" * 2
    header = first.count("\n") + 2
    with pytest.raises(InputError, match=f"table above row {header} "):
        read_and_listen(content, separator=",")
    assert read_and_listen(content, separator=",", header_row=header)[0].shape == (2, 7)


def test_the_details_of_an_export_are_no_table(read_and_listen):
    details = "Account,4711\nFrom,2024-01-01\nTo,2024-01-31\nBalance,12.5\nEntries,2\n\n"
    assert read_and_listen(details + "a,b,c\n" + "x,1,2\n" * 6)[0].shape == (6, 3)


@pytest.mark.parametrize("again", ["team,year,ID", "club,year,coach", "TEAM,Year,Coach"])
def test_a_near_copy_of_the_header_among_figures_is_left_out(read_and_listen, again):
    table, said = read_and_listen(f"team,year,coach\nA,1,x\nB,2,y\n{again}\nC,3,z\n")
    assert table["year"].to_list() == [1, 2, 3]
    assert "row 4 as the header again" in said


@pytest.mark.parametrize("again", ["tea,jam,egg", "tea,jam,ham"])
def test_a_copy_of_the_header_among_words_is_kept_and_named(read_and_listen, again):
    table, said = read_and_listen(f"tea,jam,egg\nx,y,z\n{again}\n")
    assert table.height == 2
    assert "row 3 looks like the header" in said


def test_answers_that_repeat_their_columns_name_are_kept(read_and_listen):
    assert read_and_listen("Bus,Car,age\nBus,Car,30\nBus,,41\nBus,Car,NA\n")[0].height == 3


@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";", "|", ", "])
@pytest.mark.parametrize("fmt", ["%d", "%.2f", "%g", "%8.4f", "%+.1f", "%.3E", "%s"])
def test_the_header_of_savetxt_loses_its_mark(read_and_listen, fmt, delimiter):
    rows = [(1.0, -20.0), (3.0, 4.0)]
    np.savetxt(file := io.StringIO(), rows, fmt, delimiter, header=delimiter.join("uv"))
    table, _ = read_and_listen(file.getvalue())
    assert (table.columns, table.rows()) == (["u", "v"], rows)


def test_a_number_sign_that_is_a_word_stays(read_and_listen):
    assert read_and_listen("# of rooms,rent\n2,700\n")[0].columns == ["# of rooms", "rent"]


def test_a_comma_that_nothing_settles_is_named(read_and_listen):
    content = 'town,size\nA,"41,206"\nB,"7,950"\n'
    table, said = read_and_listen(content)
    assert table["size"].to_list() == [41206, 7950]
    assert "'41,206' (column 'size', row 2)" in said
    assert read_and_listen(content, decimal=",")[0]["size"].to_list() == [41.206, 7.95]
    assert read_and_listen(content + 'C,"1,200,300"\n')[1] == ""


@pytest.mark.parametrize("at", [0, 1, 20, 40])
@pytest.mark.parametrize("stray", ["9 Oak Lane", "12 kg", "about 3", "refused"])
def test_a_stray_is_named_in_any_row(read_and_listen, stray, at):
    cells = list(map(str, range(40)))
    cells.insert(at, stray)
    table, said = read_and_listen(column_of(cells))
    assert table["a"].to_list() == cells
    assert f"{stray!r} (column 'a', row {at + 2})" in said


@pytest.mark.parametrize(
    "cells",
    [
        ["+4930901820", "+33140205050"],
        ["2025550143"] * 300 + ["+12025550143"],
        ["+34 600 123 456", "+34 600 123 457"],
    ],
)
def test_telephone_numbers_keep_their_plus(read_and_listen, cells):
    assert read_and_listen(column_of(cells))[0]["a"].to_list() == cells


@pytest.mark.parametrize("cells", [["+5", "+120"], ["+25000000", "-31000000"]])
def test_signed_changes_are_numbers(read_and_listen, cells):
    assert read_and_listen(column_of(cells))[0]["a"].to_list() == list(map(int, cells))


@pytest.mark.parametrize("other", ["2.5", "0.0625", "1e3"])
@pytest.mark.parametrize(
    "stem",
    ["9007199254740993", "-90071992547409930", "0.1234567890123456789", "1700000000.12345678"],
)
def test_numbers_that_floats_would_merge_stay_text(read_and_listen, stem, other):
    cells = [other, stem + "1", stem + "2"]
    table, said = read_and_listen(column_of(cells))
    assert table["a"].to_list() == cells
    assert "merge" in said


def test_long_numbers_that_stay_apart_are_floats(read_and_listen):
    cells = ["0.10000000000000000555", "0.1", "12345678901234567890", "0.100000000000000005550"]
    table, said = read_and_listen(column_of(cells))
    assert (table["a"].to_list(), said) == (list(map(float, cells)), "")


def test_long_integers_beside_a_float_in_a_list_stay_apart():
    (series,) = open_table({"a": [2**60, 2**60 + 1, 0.5]}).load(["a"])
    assert series.to_list() == [str(2**60), str(2**60 + 1), "0.5"]
