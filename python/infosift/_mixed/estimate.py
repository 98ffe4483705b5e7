"""`entropy`, `cmi` and `cmi_interval`."""

from infosift._base.names import Names
from infosift._base.options import Rng, nats_per_unit, probability
from infosift._core import native
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.nulls import Nulls
from infosift._mixed.options import ESTIMATE, Estimator, Transform, estimate_options
from infosift._mixed.table import question
from infosift._read import Data
from infosift._results.interval import CMIInterval

ENTROPY = native.DEFAULTS["entropy"]
INTERVAL = native.DEFAULTS["cmi_interval"]


def entropy(
    data: Data,
    columns: Names,
    *,
    given: Names = (),
    neighbors: float | None = ESTIMATE["neighbors"],
    rng: Rng = ESTIMATE["seed"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = ENTROPY["nulls"],
    base: float | None = None,
    time_limit: float | None = ENTROPY["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
) -> float:
    """The joint entropy of `columns`, or what is left of it once `given` is known, in nats.

    Categorical columns have their plug-in entropy. Numeric ones have the Kozachenko–Leonenko
    estimate of differential entropy, on the data's own scale: it can be negative, and multiplying
    a column by c adds ln |c|. Numbers that repeat are taken to be rounded and are spread over
    their step, using `rng`, which also seeds the normal draws through which several columns are
    joined. A point mass amid continuous values has no finite entropy and is an error.

    Args:
        columns: One column, or several taken together.
        given: The columns that are known.
        nulls: A missing value is a "category" of its own; or "drop" its row; or "raise".

    The other options are those of `cmi`.

    Examples:
        >>> import infosift
        >>> round(infosift.entropy({"coin": ["heads", "tails"] * 50}, "coin", base=2), 3)
        1.0
    """
    options = estimate_options(rng, nulls, time_limit, neighbors=neighbors)
    unit, sets = nats_per_unit(base), {"columns": columns, "given": given}
    table, names = question(data, sets, nulls, categorical=categorical, numeric=numeric)
    with running(threads, progress) as runner:
        found = native.entropy(runner, table, names, options)
    raised(found["doubts"])
    return float(found["value"] / unit)


def cmi(
    data: Data,
    x: Names,
    y: Names,
    z: Names = (),
    *,
    estimator: Estimator = ESTIMATE["estimator"],
    neighbors: float | None = ESTIMATE["neighbors"],
    transform: Transform = ESTIMATE["transform"],
    rng: Rng = ESTIMATE["seed"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = ESTIMATE["nulls"],
    series: bool | None = None,
    base: float | None = None,
    time_limit: float | None = ESTIMATE["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
) -> float:
    """What `x` tells of `y` once `z` is known: the conditional mutual information, in nats.

    Each of the three is a column or a list of columns of any kinds, and `z` may be empty.
    Swapping `x` and `y` or shuffling the rows changes nothing. The estimate is not clipped, so it
    can fall a little below 0. `cmi_interval` gives its error, and `ci_test` says whether it is more
    than chance.

    Args:
        estimator: "auto" takes out of `x` and `y` what `z` explains, counts neighbours in the
            rest, and corrects for categories of few rows. The published estimators are "cmih"
            (Zan et al. 2022), "fp" (Frenzel and Pompe), "ms" (Mesner and Shalizi), "ravk"
            (Rahimzamani et al.) and "lh" (the histogram of Marx, Yang and van Leeuwen). Giving
            `neighbors` or `transform` alone means "cmih".
        neighbors: Of a published estimator. An int is k. A float is a share of the rows that have
            the same categories. The default is a tenth of them, from 1 to 10.
        transform: For a published estimator, "auto" replaces each numeric column by normal draws
            of the same ranks. "rank" takes the ranks, and None the raw values. The paper's
            estimate is `neighbors=0.1, transform=None`.
        rng: Seeds the breaking of ties, and those draws.
        categorical, numeric: Columns whose kind is not to be guessed.
        nulls: "drop" leaves out the rows that lack one of these columns, "category" takes a gap for
            a category of its own, and "raise" makes it an error.
        series: By default, rows that are copies of others count once. True or False keeps all.
        base: 2 gives bits.
        time_limit: Seconds after which an unfinished estimate raises an `InputError`, as a part of
            one says nothing. So by default there is no limit.

    Examples:
        >>> import infosift
        >>> table = {"a": [0, 0, 1, 1] * 99, "b": [0, 1] * 198, "xor": [0, 1, 1, 0] * 99}
        >>> abs(round(infosift.cmi(table, "a", "xor", base=2), 2))
        0.0
        >>> round(infosift.cmi(table, "a", "xor", "b", base=2), 2)
        1.0
    """
    options = estimate_options(rng, nulls, time_limit, estimator, neighbors, transform)
    unit, sets = nats_per_unit(base), {"x": x, "y": y, "z": z}
    table, names = question(
        data, sets, nulls, categorical=categorical, numeric=numeric, series=series
    )
    with running(threads, progress) as runner:
        found = native.cmi(runner, table, names, options)
    raised(found["doubts"])
    return float(found["value"] / unit)


def cmi_interval(
    data: Data,
    x: Names,
    y: Names,
    z: Names = (),
    *,
    confidence: float = INTERVAL["confidence"],
    groups: str | None = None,
    series: bool | None = None,
    rng: Rng = INTERVAL["seed"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = INTERVAL["nulls"],
    base: float | None = None,
    time_limit: float | None = INTERVAL["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
) -> CMIInterval:
    """What `x` tells of `y` once `z` is known, with a confidence interval.

    The interval comes from estimates on halves of the rows. For independent rows the `estimate` is
    that of `cmi`. Rows that hang together are kept from being each other's neighbours, and are
    halved as whole units or stretches.

    Args:
        confidence: The share of tables whose interval should hold the true value.
        groups: A column that names each row's unit, such as a patient who was measured many times.
        series: Whether the rows are a time series. By default that is judged from `x` and `y`, and
            rows that are copies of others count once.
        rng: Seeds the halves and the breaking of ties.
        time_limit: Seconds after which no more halves are begun, with a warning. The interval is
            then wider.

    The other options are those of `cmi`.

    Examples:
        >>> import infosift
        >>> found = infosift.cmi_interval("examples/penguins.csv", "body_mass_g", "sex", "species")
        >>> 0.2 < found.low < found.estimate < found.high < 0.6
        True
    """
    options = estimate_options(rng, nulls, time_limit)
    options["confidence"] = probability("confidence", confidence)
    unit, sets = nats_per_unit(base), {"x": x, "y": y, "z": z}
    table, names = question(
        data, sets, nulls, groups, categorical=categorical, numeric=numeric, series=series
    )
    with running(threads, progress) as runner:
        found = native.cmi_interval(runner, table, names, options)
    return CMIInterval(
        x=names[0],
        y=names[1],
        z=names[2],
        estimate=found["estimate"] / unit,
        low=found["low"] / unit,
        high=found["high"] / unit,
        confidence=float(confidence),
        base=None if base is None else float(base),
        rows=found["rows"],
        groups=None if table.groups is None else table.groups.name,
        doubts=raised(found["doubts"]),
    )
