import random
import re

import pytest
from polars.testing import assert_frame_equal

from infosift import InputError
from read.dialects import random_file


@pytest.mark.parametrize("seed", range(30))
def test_a_random_dialect_gives_the_table_or_names_the_option_that_does(read_and_listen, seed):
    written = random_file(random.Random(seed))
    try:
        table, said = read_and_listen(written.content)
        if table.to_dict(as_series=False) == written.columns:
            return
    except InputError as error:
        said = str(error)
    assert re.search(r"row \d+.*give (decimal|day_first)", said)
    table, _ = read_and_listen(written.content, **written.options)
    assert table.to_dict(as_series=False) == written.columns


CELLS = [
    "7",
    "-12",
    "007",
    "0.125",
    "1.05",
    "3.1",
    "3.10",
    "-2.5",
    "1.200",
    "1e-3",
    "inf",
    "nan",
    "NA",
    "?",
    "x",
    "2019-02-24T10:01:00",
]


@pytest.mark.parametrize("mark", ".,")
def test_the_quick_way_reads_what_the_thorough_way_reads(read_and_listen, monkeypatch, mark):
    rng = random.Random(0)
    columns = [[f"c{at}", *rng.choices(rng.sample(CELLS, 3), k=4)] for at in range(300)]
    content = "\n".join(map("\t".join, zip(*columns, strict=True))).replace(".", mark)
    quick, _ = read_and_listen(content, all_rows=True)
    monkeypatch.setattr("infosift._read.text.cells._PLAIN_FORMS", ())
    assert_frame_equal(quick, read_and_listen(content, all_rows=True)[0], check_exact=True)
