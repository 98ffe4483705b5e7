"""`entropy` and `cmi`."""

import math

import numpy as np

from infosift._base.names import Names
from infosift._base.options import nats_per_unit
from infosift._core import native
from infosift._core.requests import Array
from infosift._core.running import running
from infosift._core.settings import EstimateSettings, Estimator, Rng, Transform
from infosift._encode.nulls import Nulls
from infosift._exceptions import InputError, warn
from infosift._prepare.sample import Sample, disjoint_sets
from infosift._read import Data, open_table

MANY_LONE_ROWS = 0.2
# Neighbours among d numeric columns are near one another only in about this to the power d rows.
ROWS_PER_COLUMN = 3.5
# With no more numeric columns than this, the bias is small beside the noise.
FEW_NUMERIC_COLUMNS = 5
# A value is a point mass, not the result of rounding, if it is this much commoner than both of
# the values beside it.
POINT_MASS_RATIO = 20


def entropy(
    data: Data,
    columns: Names,
    *,
    given: Names = (),
    neighbors: float | None = None,
    rng: Rng = 0,
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    base: float | None = None,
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

    The other options are those of `cmi`.

    Examples:
        >>> import infosift
        >>> round(infosift.entropy({"coin": ["heads", "tails"] * 50}, "coin", base=2), 3)
        1.0
    """
    settings, unit = EstimateSettings.of(neighbors=neighbors, rng=rng), nats_per_unit(base)
    table = open_table(data)
    own, known = disjoint_sets(table, "given", columns=columns, given=given)
    sample = Sample.load(table, own + known, categorical, numeric, nulls)
    for name in own:
        if sample.kind(name) == "numeric":
            _refuse_point_mass(name, sample.arrays[name])
    with running(threads, progress) as runner:
        nats, lone_rows = native.entropy(runner, sample.pick(own), sample.pick(known), settings)
    _warn_of_doubts(sample, lone_rows)
    return nats / unit


def cmi(
    data: Data,
    x: Names,
    y: Names,
    z: Names = (),
    *,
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
) -> float:
    """What `x` tells of `y` once `z` is known: the conditional mutual information, in nats.

    Each of the three is a column or a list of columns of any kinds, and `z` may be empty.
    Swapping `x` and `y` or shuffling the rows changes nothing. The estimate is not clipped, so it
    can fall a little below 0; ask `ci_test` whether it is more than chance.

    Args:
        estimator: "cmih" (Zan et al. 2022), or one of those that it is compared with: "fp"
            (Frenzel and Pompe), "ms" (Mesner and Shalizi), "ravk" (Rahimzamani et al.) and "lh"
            (the histogram of Marx, Yang and van Leeuwen).
        neighbors: An int is k. A float is a share of the rows that have the same categories.
            The default is a tenth of them, from 1 to 10.
        transform: "auto" replaces each numeric column by normal draws of the same ranks, so that
            scale and skew do not matter. "rank" takes the ranks, and None the raw values. The
            paper's estimate is `neighbors=0.1, transform=None`.
        rng: Seeds those draws and the breaking of ties.
        categorical, numeric: Columns whose kind is not to be guessed.
        nulls: A missing value is a "category" of its own; or "drop" its row; or "raise".
        base: 2 gives bits.

    Examples:
        >>> import infosift
        >>> table = {"a": [0, 0, 1, 1] * 9, "b": [0, 1] * 18, "xor": [0, 1, 1, 0] * 9}
        >>> abs(round(infosift.cmi(table, "a", "xor", base=2), 3))
        0.0
        >>> round(infosift.cmi(table, "a", "xor", "b", base=2), 3)
        1.0
    """
    settings = EstimateSettings.of(estimator, neighbors, transform, rng)
    unit = nats_per_unit(base)
    table = open_table(data)
    x, y, z = disjoint_sets(table, "z", x=x, y=y, z=z)
    sample = Sample.load(table, x + y + z, categorical, numeric, nulls)
    with running(threads, progress) as runner, sample.naming_the_raw_column():
        nats, lone_rows = native.cmi(runner, sample.split(x, y, z), settings)
    _warn_of_doubts(sample, lone_rows)
    return nats / unit


def _warn_of_doubts(sample: Sample, lone_rows: int) -> None:
    sample.warn_of_doubts()
    numeric = len(sample.numeric())
    if numeric > max(FEW_NUMERIC_COLUMNS, math.log(sample.rows, ROWS_PER_COLUMN)):
        warn(
            f"{sample.rows:,} rows are too few for {numeric} numeric columns at once, so the "
            "estimate is unreliable and may lie far below the truth; use fewer columns"
        )
    if lone_rows > MANY_LONE_ROWS * sample.rows:
        warn(
            f"{lone_rows:,} of {sample.rows:,} rows share their categories with no other row, so "
            "the estimate is unreliable; merge rare categories or use fewer columns"
        )


def _refuse_point_mass(name: str, values: Array) -> None:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    for index in np.flatnonzero(counts > POINT_MASS_RATIO * beside)[:1]:
        raise InputError(
            f"column {name!r} is exactly {distinct[index]:g} in {counts[index]:,} rows, and a "
            "point mass has no finite differential entropy; make that value null, which is a "
            "category of its own, or list the column in categorical"
        )
