import numpy as np
import polars as pl
import pytest

from infosift._encode.column import as_column
from infosift._prepare.codes import categories


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
@pytest.mark.parametrize("span", [1, 3, 255, 256, 2000, 10**9])
@pytest.mark.parametrize("end", ["min", "max"])
def test_codes_are_ranks_at_either_end_of_every_type(dtype, span, end):
    limits = np.iinfo(dtype)
    span = min(span, limits.max - limits.min + 1)
    least = limits.min if end == "min" else limits.max - span + 1
    values = np.random.default_rng(0).integers(least, least + span, 3000, dtype)
    distinct, ranks = np.unique(values, return_inverse=True)
    codes = categories(as_column(pl.Series(values)))
    assert (codes.array.tolist(), codes.levels) == (ranks.tolist(), len(distinct))
    codes = categories(as_column(pl.Series(values).extend_constant(None, 1)))
    assert codes.array.tolist() == [*ranks.tolist(), len(distinct)]
