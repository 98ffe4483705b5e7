"""`markov_blanket`: the set search proposes columns, and conditional tests add and remove them."""

from infosift._base.names import Names
from infosift._base.options import Rng, probability, whole_number
from infosift._core import native
from infosift._core.running import running
from infosift._doubts import raised
from infosift._encode.nulls import Nulls
from infosift._mixed.options import TestMethod, estimate_options, method_options
from infosift._mixed.table import prepare_for_tests
from infosift._read import Data
from infosift._results.blanket import Blanket
from infosift._results.ci_test import result_of

DEFAULTS = native.DEFAULTS["markov_blanket"]
MAX_INTERACTIONS = 2**31


def markov_blanket(
    data: Data,
    target: Names,
    *,
    level: float = DEFAULTS["level"],
    columns: Names | None = None,
    exclude: Names = (),
    interactions: int = DEFAULTS["interactions"],
    method: TestMethod = DEFAULTS["method"],
    groups: str | None = None,
    series: bool | None = None,
    permutations: int | None = DEFAULTS["permutations"],
    rng: Rng = DEFAULTS["seed"],
    categorical: Names = (),
    numeric: Names = (),
    nulls: Nulls = DEFAULTS["nulls"],
    time_limit: float | None = DEFAULTS["time_limit"],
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
        method, groups, series: As in `ci_test`.
        permutations: For each test; with `method="permutation"`, by default 4 / level − 1.
        nulls: As in `cmi`. Rows are dropped test by test.
        time_limit: Seconds after which the columns so far are returned, with a warning.

    The other options are those of `cmi`. Rows with a missing target are left out.

    Examples:
        >>> import infosift
        >>> table = {"a": [0, 0, 1, 1] * 25, "b": [0, 1] * 50, "xor": [0, 1, 1, 0] * 25}
        >>> infosift.markov_blanket(table | {"c": [0] * 48 + [1] * 52}, "xor").columns
        ('a', 'b')
    """
    options = estimate_options(rng, nulls, time_limit) | method_options(method, permutations)
    options["level"] = level = probability("level", level)
    options["interactions"] = min(whole_number("interactions", interactions), MAX_INTERACTIONS)
    prepared = prepare_for_tests(
        data,
        nulls,
        target=target,
        columns=columns,
        exclude=exclude,
        categorical=categorical,
        numeric=numeric,
        bins="auto",
        groups=groups,
        series=series,
    )
    table, targets = prepared.table, prepared.roles.targets
    with running(threads, progress) as runner:
        found = native.markov_blanket(runner, table, targets, options)
    chosen = found["columns"]
    tests = {
        name: result_of(test, [[name], targets, [n for n in chosen if n != name]], table)
        for name, test in zip(chosen, found["tests"], strict=True)
    }
    rows, identifiers = found["rows"], found["identifiers"]
    return Blanket(targets, chosen, tests, level, rows, identifiers, raised(found["doubts"]))
