"""`markov_blanket`: the set search proposes columns, and conditional tests add and remove them."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from infosift._base.names import Names, resolve
from infosift._base.options import probability, whole_number
from infosift._core.running import running
from infosift._core.settings import Rng, TestMethod
from infosift._encode.coder import Coder
from infosift._encode.kinds import KindRule
from infosift._encode.nulls import Nulls
from infosift._exceptions import ConstantCandidatesError, InputError, warn
from infosift._mixed.selection import Selection, without
from infosift._mixed.tester import Tester, require_reachable, search_settings
from infosift._prepare.prepared import loaded
from infosift._prepare.roles import Roles
from infosift._prepare.sample import Sample, check_groups, disjoint_sets
from infosift._read import Data, open_table
from infosift._results.blanket import Blanket
from infosift._search.run import run_search

PROPOSALS = 10
SEARCH_SECONDS = 10
# With no more candidates than this, each is also proposed alone.
FEW_CANDIDATES = 50


def markov_blanket(
    data: Data,
    target: Names,
    *,
    level: float = 0.01,
    columns: Names | None = None,
    exclude: Names = (),
    interactions: int = 3,
    method: TestMethod = "permutation",
    groups: str | None = None,
    series: bool = False,
    permutations: int | None = None,
    rng: Rng = 0,
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = "category",
    threads: int | None = None,
    progress: bool | None = None,
) -> Blanket:
    """The columns that together leave `target` independent of all the others.

    In a causal graph they are its parents, its children and its children's other parents.
    `discover` proposes sets of columns on binned data, so that columns which matter only together
    are found. `ci_test` on the unbinned data then adds and removes columns until nothing changes.

    Args:
        level: A column stays if its test's p-value is at most this.
        columns: The candidates; by default all other columns.
        exclude: Columns that are no candidates.
        interactions: The most new columns that one proposal may hold.
        method, groups, series: As in `ci_test`. "analytic" is far faster, and allows any level.
        permutations: For each test; by default 4 / level − 1.

    The other options are those of `cmi`. Rows with a missing target are left out.

    Examples:
        >>> import infosift
        >>> table = {"a": [0, 0, 1, 1] * 25, "b": [0, 1] * 50, "xor": [0, 1, 1, 0] * 25}
        >>> infosift.markov_blanket(table | {"c": [0] * 48 + [1] * 52}, "xor").columns
        ('a', 'b')
    """
    level = probability("level", level)
    interactions = whole_number("interactions", interactions)
    enough = math.ceil(4 / max(level, 1e-6)) - 1
    settings = search_settings(method, permutations, rng, series, default=enough)
    require_reachable("level", level, settings)
    table = open_table(data)
    (targets,) = disjoint_sets(table, "", target=target)
    check_groups(groups, settings.series, targets + resolve(columns, table.names, "columns"))
    units = resolve(groups, table.names, "groups")
    allowed = set(table.names if columns is None else resolve(columns, table.names, "columns"))
    allowed -= {*targets, *units, *resolve(exclude, table.names, "exclude")}
    candidates = [name for name in table.names if name in allowed]
    if not candidates:
        raise InputError("there is no candidate column beside the target")
    names = [*targets, *candidates]
    in_use = [*names, *units]
    in_memory = open_table(dict(zip(in_use, table.load(in_use), strict=True)))
    rule = KindRule.of(table.names, categorical, numeric)
    categorical, numeric = rule.categorical & set(names), rule.numeric & set(names)
    as_given = Sample.load(in_memory, names, categorical, numeric, nulls, targets, groups)
    as_given.warn_of_doubts()
    with running(threads, False) as runner:
        sample = as_given if settings.series else as_given.in_canonical_order(runner)
    coder = Coder.of(names, "auto", categorical, numeric)

    def propose(blanket: Sequence[str]) -> Iterator[tuple[str, ...]]:
        if len(candidates) - len(blanket) <= FEW_CANDIDATES:
            yield from ((name,) for name in candidates if name not in blanket)
        # A large blanket leaves the search's cells empty, so it is also asked without one.
        for given in ((), tuple(blanket)):
            yield from (tuple(n for n in found if n not in blanket) for found in search(given))

    @functools.cache
    def search(given: tuple[str, ...]) -> list[tuple[str, ...]]:
        problem = loaded(
            in_memory, Roles.of(in_use, targets, given=given, groups=groups), coder, nulls
        )
        size = min(len(given) + interactions, len(candidates))
        query = {"k": PROPOSALS, "max_size": size, "time_limit": SEARCH_SECONDS}
        try:
            with running(threads, progress) as runner:
                found = run_search(runner, problem, query)
        except ConstantCandidatesError:
            return []
        if not found["exact"]:
            warn(
                f"a search for columns that matter only together stopped after {SEARCH_SECONDS} s, "
                "so another run may find others; lower interactions, or choose fewer columns"
            )
        return [one["columns"] for one in found["sets"]]

    tester = Tester(sample, settings, threads, progress, is_in_order=settings.series)
    chosen = Selection(tester, targets, level).run(candidates, propose)
    tests = {name: tester.test([name], targets, without(name, chosen)) for name in chosen}
    if groups is None and not settings.series:
        # Only in the caller's order can the rows look serial, of which these quick tests warn.
        in_order = Tester(as_given, replace(settings, method="analytic"), threads)
        for name in chosen:
            in_order.statistic([name], targets, without(name, chosen))
    return Blanket(targets, tuple(chosen), tests, level, sample.rows)
