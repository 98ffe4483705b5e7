"""The scores and methods on offer, and the check of a user's choice among them."""

from dataclasses import replace
from typing import Literal, TypeAlias, get_args

from infosift._base.options import one_of, probability, real_number, whole_number
from infosift._core.requests import Query
from infosift._errors import InputError

Score: TypeAlias = Literal["smi", "rfi", "chi2", "mdl", "plugin"]
Prior: TypeAlias = Literal["uniform", "marginal"]
Method: TypeAlias = Literal["exact", "beam", "greedy"]

SCORES: tuple[str, ...] = get_args(Score)
PRIORS: tuple[str, ...] = get_args(Prior)
METHODS: tuple[str, ...] = get_args(Method)
MAX_K = 1_000_000


def scoring(score: str, alpha: float | str, prior: str | None, level: float) -> Query:
    auto = isinstance(alpha, str)
    if auto and alpha != "auto":
        raise InputError(f"alpha must be 'auto' or a number of at least 0, not {alpha!r}")
    if prior is None:
        prior = "marginal" if auto else "uniform"
    return Query(
        score=one_of("score", score, SCORES),
        alpha=1.0 if auto or (alpha is None and score != "smi") else real_number("alpha", alpha),
        prior=one_of("prior", prior, PRIORS),
        level=probability("level", level),
    )


def is_auto(score: str, alpha: float | str) -> bool:
    return score == "smi" and isinstance(alpha, str)


def searching(
    query: Query, k: int, max_size: int | None, minimal: bool, method: str, width: int
) -> Query:
    widths = {"exact": None, "beam": whole_number("width", width, most=MAX_K), "greedy": 1}
    return replace(
        query,
        k=whole_number("k", k, most=MAX_K),
        max_size=None if max_size is None else min(whole_number("max_size", max_size), MAX_K),
        minimal=bool(minimal),
        width=widths[one_of("method", method, METHODS)],
    )
