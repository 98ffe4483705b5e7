"""`ci_test` for causal-learn, pgmpy and tigramite.

Each function returns what its library takes as a test. `method`, `groups`, `series` and `nulls` are
as in `ci_test`. With `method="permutation"`, or if `permutations` is named, they stop early and
give no p-value below 1 / (permutations + 1), so the library's level must be at least that. Each
test object has `doubts`: the first of each kind that its tests have met, raised once as a warning.
"""

from collections.abc import Iterable
from typing import Any

from infosift._base.extras import require
from infosift._base.names import Names
from infosift._base.options import Rng
from infosift._encode.nulls import Nulls
from infosift._mixed.options import ESTIMATE, TEST, TestMethod
from infosift._mixed.table import prepare_for_tests
from infosift._mixed.tester import Tester, search_options
from infosift._read import Data
from infosift.causal._arrays import names_at
from infosift.causal._pgmpy import PgmpyTest

__all__ = ["causal_learn_test", "pgmpy_test", "tigramite_test"]


def causal_learn_test(
    *,
    method: TestMethod = TEST["method"],
    series: bool | None = None,
    permutations: int | None = None,
    rng: Rng = ESTIMATE["seed"],
    categorical: Iterable[int] = (),
    numeric: Iterable[int] = (),
    nulls: Nulls = ESTIMATE["nulls"],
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

    kinds = {"categorical": names_at(categorical), "numeric": names_at(numeric)}
    reading = kinds | {"nulls": nulls, "series": series}
    return register(search_options(method, permutations, rng, nulls), reading, threads)


def pgmpy_test(
    data: Data,
    *,
    method: TestMethod = TEST["method"],
    groups: str | None = None,
    series: bool | None = None,
    permutations: int | None = None,
    rng: Rng = ESTIMATE["seed"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = ESTIMATE["nulls"],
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
    options = search_options(method, permutations, rng, nulls)
    prepared = prepare_for_tests(
        data, nulls, categorical=categorical, numeric=numeric, groups=groups, series=series
    )
    return PgmpyTest(Tester(prepared.table, options, threads))


def tigramite_test(
    *,
    method: TestMethod = TEST["method"],
    series: bool | None = True,
    permutations: int | None = None,
    rng: Rng = ESTIMATE["seed"],
    nulls: Nulls = ESTIMATE["nulls"],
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

    options = search_options(method, permutations, rng, nulls)
    return TigramiteTest(options, {"nulls": nulls, "series": series}, mask_type, threads)
