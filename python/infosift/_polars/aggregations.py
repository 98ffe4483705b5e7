"""Entropy and mutual information as expressions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

import polars as pl

from infosift._base.options import nats_per_unit, one_of
from infosift._encode.nulls import NULL_POLICIES, Nulls
from infosift._exceptions import TooFewRowsError
from infosift._mixed import cmi, entropy
from infosift._mixed.options import ESTIMATE, Estimator


@pl.api.register_expr_namespace("sift")
class SiftExpr:
    """Aggregations, for `select`, `group_by` and `over`.

    So that all groups are measured alike, kinds go by type alone: floats are numeric, and all
    else is categorical. A group with too few rows gives null.
    """

    def __init__(self, expr: pl.Expr) -> None:
        self._expr = expr

    def entropy(self, *, nulls: Nulls = "category", base: float | None = None) -> pl.Expr:
        """The entropy of the values, as `infosift.entropy` gives it.

        Examples:
            >>> import infosift
            >>> import polars as pl
            >>> frame = pl.DataFrame({"a": [1, 2, 3, 4] * 5})
            >>> frame.select(pl.col("a").sift.entropy(base=2)).item()
            2.0
        """
        return _aggregation(entropy, [self._expr], nulls, base)

    def mutual_information(
        self,
        other: str | pl.Expr,
        *,
        estimator: Estimator = ESTIMATE["estimator"],
        nulls: Nulls = ESTIMATE["nulls"],
        base: float | None = None,
    ) -> pl.Expr:
        """What the values tell of another column's, as `infosift.cmi` gives it.

        Examples:
            >>> import infosift
            >>> import polars as pl
            >>> frame = pl.DataFrame({"a": [1, 2, 3, 4] * 99, "odd": [True, False] * 198})
            >>> round(frame.select(pl.col("a").sift.mutual_information("odd", base=2)).item(), 2)
            1.0
        """
        one_of("estimator", estimator, get_args(Estimator))
        return _aggregation(partial(cmi, estimator=estimator), [self._expr, other], nulls, base)


def _aggregation(
    measure: Callable[..., float], inputs: Sequence[str | pl.Expr], nulls: Nulls, base: float | None
) -> pl.Expr:
    one_of("nulls", nulls, NULL_POLICIES)
    nats_per_unit(base)
    of_group = partial(_measure_group, measure, nulls=nulls, base=base)
    return pl.map_groups(inputs, of_group, return_dtype=pl.Float64, returns_scalar=True)


def _measure_group(
    measure: Callable[..., float], columns: Sequence[pl.Series], **options: Any
) -> float | None:
    table = dict(zip("xy", columns, strict=False))
    numeric = [name for name, column in table.items() if column.dtype.is_float()]
    kinds = {"numeric": numeric, "categorical": table.keys() - numeric}
    try:
        # Polars already works on groups side by side.
        return measure(table, *table, threads=1, progress=False, **kinds, **options)
    except TooFewRowsError:
        return None
