"""`ci_test` for causal-learn, pgmpy and tigramite.

Each function returns what its library takes as a test. `method`, `groups` and `series` are as in
`ci_test`, and `method="analytic"` is by far the faster. Permutations stop early, and give no
p-value below 1 / (permutations + 1), so the library's level must be at least that.
"""

from collections.abc import Iterable
from typing import Any

from infosift._base.extras import require
from infosift._base.names import Names
from infosift._core.settings import PERMUTATIONS, Rng, TestMethod
from infosift._encode.nulls import Nulls
from infosift._mixed.tester import Tester, search_settings
from infosift._prepare.sample import Sample, check_groups
from infosift._read import Data, open_table
from infosift.causal._pgmpy import PgmpyTest

__all__ = ["causal_learn_test", "pgmpy_test", "tigramite_test"]


def causal_learn_test(
    *,
    method: TestMethod = "permutation",
    series: bool = False,
    permutations: int = PERMUTATIONS,
    rng: Rng = 0,
    categorical: Iterable[int] = (),
    numeric: Iterable[int] = (),
    threads: int | None = None,
) -> str:
    """Registers the test with causal-learn, and returns the name to give to `pc` or `fci`.

    `pc(array, 0.01, causal_learn_test())`. The array may hold text and NaN. `categorical` and
    `numeric` are positions of columns whose kind is not to be guessed.

    Examples:
        >>> import infosift
        >>> from causallearn.search.ConstraintBased.PC import pc
        >>> array = infosift.read_table("examples/penguins.csv")["species", "island"].to_numpy()
        >>> found = pc(array, 0.01, infosift.causal.causal_learn_test(), show_progress=False)
        >>> found.G.get_num_edges()
        1
    """
    require("causallearn", extra="causal-learn")
    from infosift.causal._causal_learn import register

    return register(
        search_settings(method, permutations, rng, series), categorical, numeric, threads
    )


def pgmpy_test(
    data: Data,
    *,
    method: TestMethod = "permutation",
    groups: str | None = None,
    series: bool = False,
    permutations: int = PERMUTATIONS,
    rng: Rng = 0,
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    threads: int | None = None,
) -> Any:
    """The test on `data`, as the callable that pgmpy takes.

    `PC(ci_test=pgmpy_test(frame)).fit(frame)`. pgmpy hands a test only the names of columns, so
    `data` must be the table that is fitted, but for the column of `groups`.

    Examples:
        >>> import infosift
        >>> is_independent = infosift.causal.pgmpy_test("examples/penguins.csv")
        >>> is_independent("species", "island", [], significance_level=0.01)
        False
    """
    settings = search_settings(method, permutations, rng, series)
    table = open_table(data)
    check_groups(groups, settings.series, ())
    names = [name for name in table.names if name != groups]
    sample = Sample.load(table, names, categorical, numeric, nulls, groups=groups)
    sample.warn_of_doubts()
    return PgmpyTest(Tester(sample, settings, threads))


def tigramite_test(
    *,
    method: TestMethod = "permutation",
    series: bool = True,
    permutations: int = PERMUTATIONS,
    rng: Rng = 0,
    mask_type: str | None = None,
    threads: int | None = None,
) -> Any:
    """The test as a tigramite `CondIndTest`. The strength of a link is its `cmi`, in nats.

    `PCMCI(dataframe, tigramite_test())`. Kinds follow the dataframe's `data_type` if it has one,
    and are guessed otherwise. `mask_type` is tigramite's. Give `run_pcmci` a number as `pc_alpha`.
    The test allows for autocorrelation that the conditions leave, unless `series` is False.

    Examples:
        >>> import infosift
        >>> import numpy as np
        >>> x = np.random.default_rng(0).normal(size=(200, 1))
        >>> infosift.causal.tigramite_test(permutations=99).run_test_raw(x, x**2)[1]
        0.01
    """
    require("tigramite", extra="tigramite")
    from infosift.causal._tigramite import TigramiteTest

    return TigramiteTest(search_settings(method, permutations, rng, series), mask_type, threads)
