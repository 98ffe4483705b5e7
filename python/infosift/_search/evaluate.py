"""`evaluate`."""

from dataclasses import replace
from typing import Literal

from infosift._base.names import Names, resolve
from infosift._base.options import nats_per_unit
from infosift._core import native
from infosift._core.running import running
from infosift._encode.nulls import Nulls
from infosift._prepare.features import Bins, Coder
from infosift._prepare.notes import voice_doubts
from infosift._prepare.problem import prepare
from infosift._prepare.roles import Roles
from infosift._prepare.streaming import condensed
from infosift._read import Data, open_table
from infosift._results.dependency import Dependency
from infosift._search.calibration import choose_alpha
from infosift._search.choices import Prior, Score, is_auto, scoring
from infosift._search.report import dependencies


def evaluate(
    data: Data,
    columns: Names,
    target: Names,
    *,
    score: Score = "smi",
    alpha: float | Literal["auto"] = 1.0,
    prior: Prior | None = None,
    level: float = 0.95,
    bins: Bins = "auto",
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    weights: str | None = None,
    base: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Dependency:
    """How well one set of `columns` determines `target`. The options are those of `discover`.

    With `bins="auto"` each numeric column takes the resolution at which the set scores best. The
    evidence allows for the set having been picked from all the table's columns.

    Examples:
        >>> import infosift
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> pair = infosift.evaluate(penguins, ["island", "bill_length_mm"], "species")
        >>> round(pair.explained, 2)
        0.84
    """
    unit = nats_per_unit(base)
    query = scoring(score, alpha, prior, level)
    table = open_table(data)
    names = resolve(columns, table.names, "columns")
    roles = Roles.of(table.names, target, names, (), names, weights)
    coder = Coder.of(table.names, bins, categorical, numeric)
    with running(threads, progress, "sets scored") as runner:
        problem = prepare(*condensed(table, roles, coder, nulls), nulls, runner.threads)
        query = replace(query, k=1, given=problem.given_positions)
        problem = replace(problem, given=frozenset(), choices=roles.choices(table.names))
        if is_auto(score, alpha):
            query = replace(query, alpha=choose_alpha(runner, problem, query)[0])
        found = native.search(runner, problem.table, query)
        voice_doubts(problem, problem.features)
        return dependencies(runner, problem, found, unit)[0]
