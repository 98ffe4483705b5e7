"""`ci_test`."""

from infosift._base.names import Names
from infosift._base.options import nats_per_unit
from infosift._core import native
from infosift._core.cluster import Client
from infosift._core.running import running
from infosift._core.settings import (
    PERMUTATIONS,
    EstimateSettings,
    Estimator,
    Rng,
    Scheme,
    TestMethod,
    TestSettings,
    Transform,
    warn_of_idle_options,
)
from infosift._encode.nulls import Nulls
from infosift._exceptions import warn
from infosift._mixed.cluster import run_on_cluster
from infosift._mixed.doubts import warn_of_little_power, warn_of_misfit, warn_of_serial_rows
from infosift._mixed.tester import result_of
from infosift._prepare.sample import Sample, check_groups, disjoint_sets
from infosift._read import Data, open_table
from infosift._results.ci_test import CITestResult


def ci_test(
    data: Data,
    x: Names,
    y: Names,
    z: Names = (),
    *,
    method: TestMethod = "permutation",
    groups: str | None = None,
    series: bool = False,
    scheme: Scheme = "locat",
    permutations: int = PERMUTATIONS,
    refine: bool = True,
    early_stop: bool = False,
    estimator: Estimator = "cmih",
    neighbors: float | None = None,
    transform: Transform = "auto",
    rng: Rng = 0,
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    base: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    client: Client | None = None,
) -> CITestResult:
    """Tests whether `x` and `y` are independent once `z` is known.

    A small `pvalue` says that they are not. With permutations and independent rows, the level is
    exact when `z` is empty or all categorical. Otherwise it is approximate.

    Args:
        method: "permutation" compares the table with shuffled copies. "analytic" takes the p-value
            from a formula: it is far faster, and its p-values can be far below 0.001. Its statistic
            is the p-value as a normal score, and the options from `scheme` to `client` do not
            apply.
        groups: A column that names each row's unit, such as a patient who was measured many times.
            Evidence is then counted by unit. Rows that lack a unit count as one unit.
        series: The rows are a series in time order, with no trend but for what `z` explains.
        scheme: Which rows may trade values (Zan et al. 2022). "locat": the five nearest in `z`
            that have the same categories. "loct": the same, but any row if there are fewer than
            five. "glot": any row, which is valid only without `z`.
        permutations: With b of these B reaching the observed statistic, p = (b + 1) / (B + 1).
        refine: First regress `x` and `y` on `z`, and also look for correlations pooled over all
            strata. The statistic is then in standard deviations above the permutations' mean,
            and swapping `x` and `y` changes nothing. False is the paper's test, which permutes
            `x` and whose statistic is the estimated information.
        early_stop: Stop once 20 permutations have reached the observed statistic (Besag and
            Clifford 1991). The p-value stays valid, but a large one is coarser.
        neighbors: As in `cmi`. The default is a tenth of the rows that have the same categories,
            kept from 3 to 100 if `refine`.
        transform: As in `cmi`, but with "cmih", "auto" takes the ranks.
        client: A Dask client whose workers share the permutations. The result is the same.

    The other options are those of `cmi`.

    Examples:
        >>> import infosift
        >>> penguins = infosift.read_table("examples/penguins.csv").drop_nulls()
        >>> infosift.ci_test(penguins, "body_mass_g", "island").pvalue
        0.001
        >>> infosift.ci_test(penguins, "body_mass_g", "island", "species").pvalue > 0.05
        True
        >>> infosift.ci_test(penguins, "body_mass_g", "island", method="analytic").pvalue < 1e-20
        True
    """
    settings = TestSettings.of(
        EstimateSettings.of(estimator, neighbors, transform, rng),
        scheme=scheme,
        permutations=permutations,
        refine=refine,
        early_stop=early_stop,
        method=method,
        series=series,
    )
    unit = nats_per_unit(base)
    if settings.is_analytic:
        warn_of_idle_options(
            "method='analytic'",
            scheme=scheme != "locat",
            permutations=permutations != PERMUTATIONS,
            refine=not refine,
            early_stop=early_stop,
            client=client is not None,
        )
    if settings.is_analytic or groups is not None:
        warn_of_idle_options(
            "method='analytic'" if settings.is_analytic else "groups",
            scheme=scheme != "locat" and not settings.is_analytic,
            estimator=estimator != "cmih",
            neighbors=neighbors is not None,
            transform=transform != "auto",
        )
    in_nats = not settings.refine and not settings.is_analytic
    warn_of_idle_options("a statistic that is not in nats", base=base is not None and not in_nats)
    table = open_table(data)
    x, y, z = disjoint_sets(table, "z", x=x, y=y, z=z)
    check_groups(groups, settings.series, x + y)
    sample = Sample.load(table, x + y + z, categorical, numeric, nulls, groups=groups)
    with running(threads, progress) as runner, sample.naming_the_raw_column():
        question = sample.split(x, y, z), settings, sample.units
        if client is None or settings.is_analytic:
            outcome = native.ci_test(runner, *question)
        else:
            outcome = run_on_cluster(client, runner, *question)
    sample.warn_of_doubts()
    if settings.scheme == "glot" and z and not settings.is_analytic:
        warn("scheme='glot' ignores z as it permutes, so its p-value is not valid; use 'locat'")
    warn_of_little_power(outcome, settings, sample.rows)
    if outcome.looks_serial:
        warn_of_serial_rows(x, y)
    elif outcome.misfit:
        warn_of_misfit()
    return result_of(outcome, sample, (x, y, z), settings, unit if in_nats else 1.0)
