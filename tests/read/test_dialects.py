import random
import re

import pytest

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
