"""`evaluate`."""

from dataclasses import replace
from typing import Literal

from infosift._base.names import Names, resolve
from infosift._base.options import nats_per_unit
from infosift._core.running import running
from infosift._encode.coder import Bins, Coder
from infosift._encode.nulls import Nulls
from infosift._exceptions import warn
from infosift._prepare.prepared import loaded
from infosift._prepare.roles import Roles
from infosift._prepare.streaming import condensed
from infosift._read import Data, open_table
from infosift._results.dependency import Dependency, origin_of
from infosift._search.choices import LEVEL, DefaultAlpha, Prior, Score, scoring
from infosift._search.report import dependencies, voice_doubts
from infosift._search.run import run_search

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
    groups: str | None = None,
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
    query = scoring(score, alpha, prior, level)
    table = open_table(data)
    coder = Coder.of(table.names, bins, categorical, numeric)
    own = columns.columns if isinstance(columns, Dependency) else columns
    names = resolve(own, table.names, "columns")
    roles = Roles.of(table.names, target, names, (), names, None, weights, groups)
    if isinstance(columns, Dependency):
        coder, origin = coder.pinning(names, columns.edges), origin_of(columns)
        is_default = alpha is ALPHA and score == "smi"
        if origin and origin.target == roles.targets and bins == "auto":
            coder = coder.pinning(origin.target, origin.target_edges)
        if origin and is_default:
            query = scoring(origin.score, origin.alpha, prior or origin.prior, origin.level)
            base = origin.base if base is None else base
        elif is_default:
            warn("this result does not record its alpha, so 1 is used; pass alpha and prior")
    query = replace(query, k=1, picked_from=roles.choices(table.names))
    with running(threads, progress) as runner:
        problem = loaded(*condensed(table, roles, coder, nulls), nulls)
        found = run_search(runner, problem, query)
    voice_doubts(query, found)
    (dependency,), _ = dependencies(problem, query, found, base)
    return dependency
