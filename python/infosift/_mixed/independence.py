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
    TestSettings,
    Transform,
)
from infosift._encode.nulls import Nulls
from infosift._errors import warn
from infosift._mixed.cluster import run_on_cluster
from infosift._mixed.tester import result_of
from infosift._prepare.sample import Sample, disjoint_sets
from infosift._read import Data, open_table
from infosift._results.ci_test import CITestResult

USUAL_LEVEL = 0.05
MOSTLY_LONE_ROWS = 0.5


def ci_test(
    data: Data,
    x: Names,
    y: Names,
    z: Names = (),
    *,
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
    """Tests whether `x` and `y` are independent once `z` is known, by local permutations.

    A small `pvalue` says that they are not. The level is exact when `z` is empty or all
    categorical, and approximate when it has a numeric column.

    Args:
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
    """
    settings = TestSettings.of(
        EstimateSettings.of(estimator, neighbors, transform, rng),
        scheme=scheme,
        permutations=permutations,
        refine=refine,
        early_stop=early_stop,
    )
    unit = nats_per_unit(base)
    if base is not None and settings.refine:
        warn(
            "base has no effect unless refine=False, as the statistic is not in nats; leave it out"
        )
    table = open_table(data)
    x, y, z = disjoint_sets(table, "z", x=x, y=y, z=z)
    sample = Sample.load(table, x + y + z, categorical, numeric, nulls)
    with (
        running(threads, progress, "permutations", settings.permutations) as runner,
        sample.naming_the_raw_column(),
    ):
        arrays = sample.split(x, y, z)
        if client is None:
            outcome = native.ci_test(runner, arrays, settings)
        else:
            outcome = run_on_cluster(client, runner, arrays, settings)
    _warn_of_doubts(outcome, sample, settings, z)
    return result_of(outcome, sample, (x, y, z), settings, unit)


def _warn_of_doubts(
    outcome: native.TestOutcome, sample: Sample, settings: TestSettings, z: tuple[str, ...]
) -> None:
    sample.warn_of_doubts()
    if settings.scheme == "glot" and z:
        warn("scheme='glot' ignores z as it permutes, so its p-value is not valid; use 'locat'")
    if 1 / (settings.permutations + 1) > USUAL_LEVEL:
        warn(
            f"the test cannot reject at {USUAL_LEVEL}: with {settings.permutations} permutations "
            f"the p-value is at least {1 / (settings.permutations + 1):.2g}; use more"
        )
    elif outcome.least_pvalue == 1:
        warn(
            "the test cannot reject: there is nothing to permute, as x or y is constant or "
            "determined by z"
        )
    elif outcome.least_pvalue > USUAL_LEVEL and not outcome.stopped_early:
        warn(
            f"the test cannot reject at {USUAL_LEVEL}: the rows can be permuted in so few ways "
            f"that the p-value is at least about {outcome.least_pvalue:.2g}"
        )
    elif outcome.lone_rows > MOSTLY_LONE_ROWS * sample.rows:
        warn(
            f"{outcome.lone_rows:,} of {sample.rows:,} rows share their categories of z with no "
            "other row and carry no evidence; merge rare categories or use fewer columns"
        )
