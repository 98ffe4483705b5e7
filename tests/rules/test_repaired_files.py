"""`infosift errors --output` changes the repaired cells, and nothing else."""

import csv
import datetime as dt
import gzip
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from infosift import RuleSet
from infosift._cli import main
from infosift._write import files

RULE = ["--rule", "depot", "port"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def repaired(content, *flags):
    Path("in").write_bytes(content)
    assert main(["errors", "in", "--output", "out", *flags]) == 0
    assert Path("in").read_bytes() == content
    return Path("out").read_bytes()


def refusal(capsys, *words):
    assert main(["errors", *words, "--output", "out"]) == 2
    assert not Path("out").exists()
    return capsys.readouterr().err


PORTS = [
    ["Malmö", "Kiel", "Brest"],
    ['"Kiel; Nord,\tOst"', '"the ""Old"" quay"', '"two\nlines"'],
    ["1.50", "2.25", "1e3"],
    ["13.04.2021", "14.04.2021", "01.05.2021"],
    ["TRUE", "FALSE", "FALSE"],
]


@pytest.mark.parametrize("seed", range(24))
def test_text_keeps_every_other_byte(seed, capsys):
    rng = np.random.default_rng(seed)

    def one(*choices):
        return choices[rng.integers(len(choices))]

    separator, end, ports = one(",", ";", "\t", ", "), one("\n", "\r\n", "\r"), one(*PORTS)
    encoding, mark = one(
        *(("utf-8", ""), ("utf-8", "\ufeff"), ("cp1252", "")),
        *(("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")),
    )
    notes = [one("NA", "", "007", '"a ""b"""', '"x\r\ny"', "é ", "5'1\"") for _ in range(60)]
    title, gap, last = one([], ["Cargo 2021", ""]), one([], [""]), one("", end)
    total = one([], [separator.join(["Total", "", "", "1770"])])

    def text(wrong):
        cells = [
            [notes[row], f"D{row % 6}", ports[0 if row in wrong else row % 3], f"{row}.50"]
            for row in range(60)
        ]
        head, *rows = map(separator.join, [["note", "depot", "port", "tons"], *cells])
        lines = [*title, head, *rows[:20], *gap, *rows[20:], *total]
        return (mark + end.join(lines) + last).encode(encoding)

    pack, unpack = one((bytes, bytes), (gzip.compress, gzip.decompress))
    assert unpack(repaired(pack(text({1, 59})), *RULE, "--columns", "port")) == text(())
    assert "wrote out: 2 cells changed, 0 only listed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("known", "old", "new"),
    [
        ([2.5, 1.25], "a;1,25\nb;1,25", "a;2,50\nb;1,25"),
        (
            [dt.date(2021, 5, 1), dt.date(2021, 4, 13)],
            "a;13.04.2021\nb;13.04.2021",
            "a;01.05.2021\nb;13.04.2021",
        ),
        ([True, False], "a;FALSE\nb;FALSE", "a;TRUE\nb;FALSE"),
        (['x;"y"', "z"], "a;z\nb;z", 'a;"x;""y"""\nb;z'),
        (["x", "z"], 'a;"z"\nb;"z"', 'a;"x"\nb;"z"'),
        (["x", "z"], "b;z\nb;z\na", "b;z\nb;z\na;x"),
    ],
)
def test_a_value_that_no_cell_holds_is_spelled_like_the_others(known, old, new):
    RuleSet.fit({"k": ["a", "b"], "v": known}, [("k", "v")]).save("rules.json")
    flags = ["--rules", "rules.json", "--accept", "gap"]
    assert repaired(f"k;v\n{old}\n".encode(), *flags).decode() == f"k;v\n{new}\n"


@pytest.mark.parametrize("other", ["name,pay\nAnn,1\n", "Dear Ann, hello\nBye, Bob\n", ",,\n,,\n"])
def test_text_without_the_inputs_header_is_not_replaced(other, tmp_path):
    (source := tmp_path / "in.csv").write_text("Monday,,\n,,\na,b,c\n1,2,3\n4,5,6\n")
    (output := tmp_path / "out.csv").write_text(other)
    command = ["errors", str(source), "--output", str(output)]
    assert (main(command), output.read_text()) == (2, other)
    output.write_text("Sunday,,\n,,\na,b,c\n7,8,9\n")
    assert (main(command), output.read_text()) == (0, source.read_text())


def test_row_names_and_nameless_columns_shift_nothing():
    for head, line in [
        ('"depot" "port"\n', '"{}" "D{}" "{}"\n'),
        ("n,,depot,port\n", "{},,D{},{}\n"),
    ]:
        rows = [line.format(row, row % 4, ["Kiel", "Brest"][row % 2]) for row in range(40)]
        clean = (head + "".join(rows)).encode()
        assert repaired(clean.replace(b"Brest", b"Kiel", 1), *RULE) == clean
        Path("out").unlink()


def cargo(ports=("Kiel", "Brest"), wrong=(1,)):
    rows = range(40)
    return {
        "depot": [row % 4 for row in rows],
        "port": [ports[0 if row in wrong else row % 2] for row in rows],
    }


def as_csv(columns):
    return pl.DataFrame(columns).write_csv().encode()


def from_pandas(columns):
    frame = pd.DataFrame(columns, index=pd.Index(range(100, 140), name="id"))
    frame["port"] = pd.Categorical(frame["port"], ["Oslo", "Kiel", "Brest"], ordered=True)
    table = pa.Table.from_pandas(frame.assign(lists=[[np.nan, 1]] * 40, tons=np.float32(0.1)))
    return table.replace_schema_metadata(table.schema.metadata | {b"owner": b"harbour"})


def write_stream(table, sink):
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)


@pytest.mark.parametrize(
    ("write", "read"),
    [
        (lambda c, f: pq.write_table(from_pandas(c), f, 15, compression="gzip"), pq.read_table),
        (lambda c, f: pa.feather.write_feather(from_pandas(c), f), pa.feather.read_table),
        (lambda c, f: write_stream(from_pandas(c), f), lambda f: pa.ipc.open_stream(f).read_all()),
        (lambda c, f: pl.DataFrame(c).write_ipc(f), pa.feather.read_table),
        (
            lambda c, f: pl.DataFrame(c).cast({"port": pl.Enum(["Kiel", "Brest"])}).write_ipc(f),
            pa.feather.read_table,
        ),
        (
            lambda c, f: pl.DataFrame(c).cast({"port": pl.Categorical}).write_parquet(f),
            pq.read_table,
        ),
    ],
)
@pytest.mark.parametrize("wrong", [(1,), range(40)], ids=["held", "novel"])
def test_parquet_and_arrow_keep_schema_and_metadata(write, read, wrong):
    RuleSet.fit(cargo(wrong=()), [("depot", "port")]).save("rules.json")
    write(cargo(wrong=wrong), dirty := io.BytesIO())
    write(cargo(wrong=()), clean := io.BytesIO())
    content = repaired(dirty.getvalue(), "--rules", "rules.json", "--columns", "port")
    found, expected = read(io.BytesIO(content)), read(io.BytesIO(clean.getvalue()))
    assert found.schema.equals(expected.schema, check_metadata=True)
    assert repr(found.to_pylist()) == repr(expected.to_pylist())
    if content.startswith(b"PAR1"):
        new, old = pq.read_metadata("out"), pq.read_metadata("in")
        assert new.num_row_groups == old.num_row_groups
        assert new.row_group(0).column(0).compression == old.row_group(0).column(0).compression


def test_sparks_distant_moments_survive():
    table = pa.table(cargo() | {"until": [dt.datetime(9999, 12, 31)] * 40})
    pq.write_table(table, sink := io.BytesIO(), use_deprecated_int96_timestamps=True)
    repaired(sink.getvalue(), *RULE, "--columns", "port")
    assert pq.read_table("out", coerce_int96_timestamp_unit="us")["until"].equals(table["until"])


def test_what_cannot_be_written_as_it_was_is_refused(capsys):
    Path("parts").mkdir()
    pl.DataFrame(cargo()).write_parquet("parts/0.parquet")
    pl.DataFrame(cargo()).write_excel("book.xlsx")
    assert "name each part" in refusal(capsys, "parts")
    assert "save the sheet as CSV" in refusal(capsys, "book.xlsx")
    assert "save it to a file" in refusal(capsys, "-")
    assert "no such file" in refusal(capsys, "absent.csv")
    assert main(["errors", "parts", "--accept", "gap"]) == 2
    assert "give --output" in capsys.readouterr().err


def test_only_a_table_of_the_same_format_is_replaced():
    for _ in range(2):
        assert repaired(as_csv(cargo()), *RULE) == as_csv(cargo(wrong=()))
    pl.DataFrame(cargo()).write_parquet("table.parquet")
    Path("notes.txt").write_text("Call Ann, then Bo.\nBuy rope.\n")
    for name in ("in", "table.parquet", "notes.txt"):
        before = Path(name).read_bytes()
        assert main(["errors", "in", "--output", name, *RULE]) == 2
        assert Path(name).read_bytes() == before


def test_text_that_does_not_read_back_is_not_written(capsys, monkeypatch):
    Path("in").write_bytes(as_csv(cargo()))
    monkeypatch.setattr(files, "repaired_text", lambda *_: as_csv(cargo(wrong=(3,))))
    assert "'port' would not read back" in refusal(capsys, "in", *RULE)


def reviewed_list(capsys, ports, form="csv"):
    """Two gaps, which are only listed by default."""
    columns = cargo(ports, wrong=())
    columns["port"][3] = columns["port"][5] = None
    Path("in").write_bytes(as_csv(columns))
    assert main(["errors", "in", "--format", form, "--text", "port"]) == 0
    return columns, capsys.readouterr().out


@pytest.mark.parametrize(
    ("port", "saved", "written"),
    [
        ("Malmö", "Malmö", "Malmö"),
        ("Malmö", "MalmÃ¶", "Malmö"),
        ("Malmö", "Lund", "Lund"),
        ("=1+1", "'=1+1", "=1+1"),
        ("01234", "1234", "01234"),
        ("01234", "77", "77"),
        ("1.50", "1,5", "1.50"),
        ("123456789012345678", "1.23457E+17", "123456789012345678"),
        ("2021-04-13", "4/13/2021", "2021-04-13"),
        ("true", "TRUE", "true"),
        ("1-2", "'1-3", "1-3"),
        ("1-2", "2-Jan", None),
    ],
)
def test_a_list_comes_back_from_a_spreadsheet(capsys, port, saved, written):
    columns, text = reviewed_list(capsys, ("Kiel", port))
    head, *lines = csv.reader(io.StringIO(text))
    kept = next(line for line in lines if line[0] == "5")
    kept[3] = saved
    with Path("list.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([head, kept, [""] * len(head)])
    flags = ["--accept-file", "list.csv", "--text", "port"]
    if written is None:
        assert "a spreadsheet may have made" in refusal(capsys, "in", *flags)
        return
    content, columns["port"][5] = as_csv(columns), written
    assert repaired(content, *flags) == as_csv(columns)
    assert "1 cell changed, 1 only listed" in capsys.readouterr().err


def test_a_list_may_be_json_or_empty_but_not_another_tables(capsys):
    columns, text = reviewed_list(capsys, ("Kiel", "Brest"), "json")
    document, content = json.loads(text), as_csv(columns)
    Path("list").write_text(text.replace('"value": null', '"value": "Oslo"'))
    assert "not 'Oslo'" in refusal(capsys, "in", "--accept-file", "list")
    Path("list").write_text("row,column,value,suggestion\n")
    assert repaired(content, "--accept-file", "list") == content
    Path("list").write_text(json.dumps(document))
    assert repaired(content, "--accept-file", "list") == as_csv(cargo(wrong=()))
