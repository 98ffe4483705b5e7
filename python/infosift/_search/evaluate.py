"""`evaluate`."""

from typing import Literal

from infosift._base.names import Names
from infosift._base.options import nats_per_unit, seconds
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.coder import Bins
from infosift._encode.nulls import Nulls
from infosift._read import Data
from infosift._results.dependency import Dependency
from infosift._search.choices import LEVEL, TIME_LIMIT, DefaultAlpha, Prior, Score, scoring
from infosift._search.report import dependencies
from infosift._search.run import prepare_set, run_search

ALPHA = DefaultAlpha(1)


def evaluate(
    data: Data,
    columns: Names | Dependency,
    target: Names,
    *,
    score: Score = "smi",
    alpha: float | Literal["auto"] = ALPHA,
    prior: Prior | None = None,
    level: float = LEVEL,
    bins: Bins = "auto",
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    weights: str | None = None,
    counts: str | None = None,
    groups: str | None = None,
    series: bool | None = None,
    time_limit: float | None = TIME_LIMIT,
    base: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Dependency:
    """How well one set of `columns` determines `target`. The options are those of `discover`.

    With `bins="auto"` each numeric column takes the resolution at which the set scores best. The
    evidence allows for the set having been picked from all the table's columns.

    Args:
        columns: Names, or a result of `discover` such as `found[0]`. A result brings its bins and,
            unless you pass a score or an `alpha`, the score, α, prior and base that found it.

    Examples:
        >>> import infosift
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> pair = infosift.evaluate(penguins, ["island", "bill_length_mm"], "species")
        >>> round(pair.explained, 2)
        0.84
    """
    nats_per_unit(base)
    chosen, doubts = scoring(score, alpha, prior, level), []
    if isinstance(columns, Dependency) and alpha is ALPHA and score == "smi":
        if origin := columns.origin:
            chosen = scoring(origin.score, origin.alpha, prior or origin.prior, origin.level)
            level, base = origin.level, origin.base if base is None else base
        else:
            doubts = [{"kind": "unknown_alpha"}]
    options = {"scoring": chosen, "k": 1, "time_limit": seconds(time_limit)}
    with running(threads, progress) as runner:
        problem, choices = prepare_set(
            data,
            columns,
            target,
            bins,
            categorical=categorical,
            numeric=numeric,
            nulls=nulls,
            weights=weights,
            counts=counts,
            groups=groups,
            series=series,
            streams=True,
        )
        found = run_search(runner, problem, options | {"picked_from": choices})
    all_doubts = raised([*doubts, *found["doubts"]])
    (dependency,), _ = dependencies(problem, found, level, base, all_doubts)
    return dependency
