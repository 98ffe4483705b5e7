"""`associations`."""

import numpy as np
import polars as pl

from infosift._base.names import Names
from infosift._base.options import seconds
from infosift._core import native
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.nulls import Nulls
from infosift._prepare.prepared import prepare
from infosift._read import Data
from infosift._results.associations import Associations


def associations(
    data: Data,
    *,
    columns: Names | None = None,
    exclude: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    weights: str | None = None,
    counts: str | None = None,
    groups: str | None = None,
    series: bool | None = None,
    time_limit: float | None = native.DEFAULTS["associations"]["time_limit"],
    threads: int | None = None,
    progress: bool | None = None,
) -> Associations:
    """How much each column explains of each other, corrected for chance.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file's path.
        columns: The columns to compare; by default all, up to 2,000.
        nulls: A missing value is a "category" of its own, or its row is to "drop", or to "raise".
            Rows that lack a pair's target are never used for that pair.
        time_limit: Seconds after which the targets so far are returned, with a warning.

    The other options are those of `discover`.

    Examples:
        >>> import infosift
        >>> found = infosift.associations("examples/penguins.csv")
        >>> found.to_polars().select("column", "target").row(0)
        ('flipper_length_mm', 'species')
    """
    options = {"time_limit": seconds(time_limit)}
    with running(threads, progress) as runner:
        prepared = prepare(
            data,
            columns=columns,
            exclude=exclude,
            categorical=categorical,
            numeric=numeric,
            nulls=nulls,
            weights=weights,
            counts=counts,
            groups=groups,
            series=series,
        )
        found = native.associations(runner, prepared.table, options)
    names = np.array(found["columns"], object)
    explained, evidence = np.array(found["explained"]), np.array(found["evidence"])
    targets, others = np.nonzero(~np.isnan(evidence))
    order = np.argsort(-explained[targets, others], kind="stable")
    targets, others = targets[order], others[order]
    pairs = {
        "column": names[others].tolist(),
        "target": names[targets].tolist(),
        "explained": explained[targets, others],
        "evidence": evidence[targets, others],
    }
    return Associations(
        found["columns"],
        found["rows"],
        {name: why["reason"] for name, why in found["left_out"]},
        pl.DataFrame(pairs, schema_overrides={"column": pl.String, "target": pl.String}),
        raised(found["doubts"]),
    )
