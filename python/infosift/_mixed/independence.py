"""`ci_test`."""

from infosift._base.names import Names
from infosift._base.options import Rng, nats_per_unit, seconds, switch
from infosift._core import native
from infosift._core.cluster import Client
from infosift._core.running import running
from infosift._doubts import raised, warn_of_idle_options
from infosift._encode.nulls import Nulls
from infosift._mixed.cluster import run_on_cluster
from infosift._mixed.options import (
    ESTIMATE,
    TEST,
    Estimator,
    Scheme,
    TestMethod,
    Transform,
    estimate_options,
    method_options,
)
from infosift._mixed.table import question
from infosift._read import Data
from infosift._results.ci_test import CITestResult, result_of


def ci_test(
    data: Data,
    x: Names,
    y: Names,
    z: Names = (),
    *,
    method: TestMethod = TEST["method"],
    groups: str | None = None,
    series: bool | None = None,
    scheme: Scheme | None = None,
    permutations: int | None = None,
    refine: bool | None = None,
    early_stop: bool = TEST["early_stop"],
    estimator: Estimator = ESTIMATE["estimator"],
    neighbors: float | None = ESTIMATE["neighbors"],
    transform: Transform = ESTIMATE["transform"],
    rng: Rng = ESTIMATE["seed"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = ESTIMATE["nulls"],
    base: float | None = None,
    time_limit: float | None = TEST["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
    client: Client | None = None,
) -> CITestResult:
    """Tests whether `x` and `y` are independent once `z` is known.

    A small `pvalue` says that they are not. With permutations and independent rows, the level is
    exact when `z` is empty or all categorical. Otherwise it is approximate.

    Args:
        method: "analytic" takes the p-value from a formula: it is fast, and its p-values can be far
            below 0.001. "permutation" compares the table with shuffled copies. "auto" is analytic,
            but permutes in under 50 rows where that is exact, or if `scheme`, `permutations` or
            `refine` is named. The result's `method` says which ran.
        groups: A column that names each row's unit, such as a patient who was measured many times.
            Evidence is then counted by unit. Rows that lack a unit count as one unit.
        series: Whether the rows are a time series. By default that is judged from what `z` leaves
            of `x` and `y`, and rows that are copies of others count once.
        scheme: Which rows may trade values (Zan et al. 2022). "locat", the default: the five
            nearest in `z` that have the same categories. "loct": the same, but any row if there
            are fewer than five. "glot": any row, which is valid only without `z`.
        permutations: With b of these B reaching the observed statistic, p = (b + 1) / (B + 1).
            The default is 999.
        refine: True, the default, permutes what a regression on `z` leaves, and compares the
            analytic statistic, a normal score. False is the paper's test, which permutes `x` and
            whose statistic is the estimated information.
        early_stop: Stop once 20 permutations have reached the observed statistic (Besag and
            Clifford 1991). The p-value stays valid, but a large one is coarser.
        estimator, neighbors, transform: As in `cmi`, for `refine=False` alone. By default the
            neighbours are a tenth of the rows that have the same categories, and "cmih" takes
            the ranks.
        time_limit: Seconds after which the p-value is taken from the permutations so far, with a
            warning. It is still valid.
        client: A Dask client whose workers share the permutations. The result is the same.

    The other options are those of `cmi`.

    Examples:
        >>> import infosift
        >>> penguins = infosift.read_table("examples/penguins.csv").drop_nulls()
        >>> infosift.ci_test(penguins, "body_mass_g", "island").pvalue < 1e-6
        True
        >>> infosift.ci_test(penguins, "body_mass_g", "island", "species").pvalue > 0.05
        True
        >>> infosift.ci_test(penguins, "body_mass_g", "island", permutations=99).pvalue <= 0.05
        True
    """
    options = TEST | method_options(method, permutations, scheme, refine)
    options["estimate"] = estimate_options(rng, nulls, time_limit, estimator, neighbors, transform)
    options["early_stop"] = switch("early_stop", early_stop)
    options["time_limit"] = seconds(time_limit)
    unit, permutes = nats_per_unit(base), options["method"] == "permutation"
    in_nats = permutes and not options["refine"]
    if method == "analytic":
        warn_of_idle_options("method='analytic'", early_stop=early_stop, client=client is not None)
    elif groups is not None:
        warn_of_idle_options("groups", scheme=options["scheme"] != TEST["scheme"])
    if not in_nats:
        warn_of_idle_options(
            "any test but the paper's, which is refine=False",
            estimator=estimator != ESTIMATE["estimator"],
            neighbors=neighbors is not None,
            transform=transform != ESTIMATE["transform"],
        )
        warn_of_idle_options("a statistic that is not in nats", base=base is not None)
    sets = {"x": x, "y": y, "z": z}
    table, names = question(
        data, sets, nulls, groups, categorical=categorical, numeric=numeric, series=series
    )
    with running(threads, progress) as runner:
        if client is None or not permutes:
            found = native.ci_test(runner, table, names, options)
        else:
            found = run_on_cluster(client, runner, table, names, options)
    raised(found["doubts"])
    return result_of(found, names, table, unit if in_nats else 1.0)
