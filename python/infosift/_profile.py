"""`profile`: from a table to its rules, keys and constants."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from infosift._base.names import Names
from infosift._base.options import one_of, real_number, seconds, whole_number
from infosift._core import native
from infosift._core.cluster import Client, Tasks, results
from infosift._core.requests import Answer, RawTable
from infosift._core.running import running
from infosift._doubts import raised
from infosift._prepare.prepared import Prepared, prepare
from infosift._read import Data
from infosift._results.profile import MEASURES, Key, Profile, Rule

DEFAULTS = native.DEFAULTS["profile"]
NULL_POLICIES = ("category", "skip", "drop", "raise")


def profile(
    data: Data,
    *,
    measure: Literal["rfi", "mu", "g3"] = DEFAULTS["measure"],
    max_size: int = DEFAULTS["max_size"],
    min_score: float = DEFAULTS["min_score"],
    columns: Names | None = None,
    exclude: Names = (),
    nulls: Literal["category", "skip", "drop", "raise"] = "category",
    counts: str | None = None,
    time_limit: float | None = DEFAULTS["time_limit"],
    client: Client | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Profile:
    """Find the rules that a table obeys or nearly obeys, such as zip → city, for every column.

    Values are compared as they are: numbers are not binned. Rules are minimal. One is listed only
    if no rule with some of its columns is, and if each of its columns at least halves
    1 − score. Keys, where at most 5% of rows repeat another, and constants are listed apart. So
    that coincidences stay out, a rule must rest on enough repeated rows to have failed by chance.

    Args:
        data: A frame, a dict of columns, a 2-D array or a file path.
        measure: "rfi" for RFI′⁺, "mu" for μ⁺ or "g3" for g₃′, as defined by Parciak et al.,
            "Measuring Approximate Functional Dependencies: a Comparative Study" (ICDE 2024).
            Each runs from 0 to 1, where no row breaks the rule.
        max_size: The most columns on the left of a rule.
        min_score: The least score of a rule.
        columns: The columns to profile; by default, all.
        exclude: Columns to leave out.
        nulls: With "category", a missing value is a value of its own on the left of a rule, and
            rows that lack the rule's target are left out. With "skip", each rule leaves out the
            rows that lack any of its own columns. "drop" leaves out each row that lacks any
            value, and "raise" refuses it.
        counts: A column of how many observations each row stands for, as in an aggregated table.
        time_limit: Seconds after which the rules so far are returned, with a warning.
        client: A Dask client, whose workers then share the column sets. The result is the same.
        threads: By default, the cores that the process may use. The result does not depend on it.
        progress: Whether to show progress; by default, on a terminal or in a notebook.

    Returns:
        The rules, best first, with the table's `keys` and `constants`. It prints only its
        `entities` and its `cover`, from which the other rules follow.

    Examples:
        >>> import infosift
        >>> table = {"zip": [1, 2, 3, 4] * 10, "city": ["Aa", "Aa", "Be", "Ce"] * 10}
        >>> infosift.profile(table)[0]
        Rule(columns=('zip',), target='city', score=1.0, violations=0)
    """
    one_of("measure", measure, MEASURES)
    one_of("nulls", nulls, NULL_POLICIES)
    max_size = whole_number("max_size", max_size)
    min_score = real_number("min_score", min_score, most=1)
    prepared = prepare(
        data,
        columns=columns,
        exclude=exclude,
        nulls="category" if nulls == "skip" else nulls,
        counts=counts,
    )
    width = len(prepared.table.columns)
    options = {
        "measure": measure,
        "max_size": min(max_size, width),
        "min_score": min_score,
        "skip_missing": nulls == "skip",
        "time_limit": seconds(time_limit),
    }
    with running(threads, progress) as runner:
        if client is None:
            found = native.profile(runner, prepared.table, options)
            return _named(found, prepared, measure, min_score)
    with Tasks(client, _run_share, (prepared.table, options)) as cluster:
        # Every share repeats the work on the smaller sets, so more of them would gain little.
        count = min(cluster.slots, width)
        shares = list(results(cluster, [(index, count) for index in range(count)]))
    return _named(native.joined_profile(shares), prepared, measure, min_score)


def _run_share(request: tuple[RawTable, dict[str, Any]], share: tuple[int, int]) -> Answer:
    table, options = request
    return native.profile(native.Runner(1), table, options | {"share": share})


def _named(found: Answer, prepared: Prepared, measure: str, min_score: float) -> Profile:
    """Puts names for positions, and the caller's rows for those in use."""
    lists, rows, known = found["profile"], found["rows"], prepared.roles.candidates
    in_source = prepared.columns[known[0]].in_source

    def names(positions: Sequence[int]) -> tuple[str, ...]:
        return tuple([known[position] for position in positions])

    def named_key(key: Answer) -> Key:
        repeated = found["repeated_rows"][key["columns"][0]] if len(key["columns"]) == 1 else ()
        repeated = tuple(tuple(in_source(np.array(own)).tolist()) for own in repeated)
        return Key(names(key["columns"]), key["repeats"], key["by_chance"], repeated)

    def named_rule(rule: Answer) -> Rule:
        left, target = names(rule["columns"]), known[rule["target"]]
        return Rule(left, target, rule["score"], rule["violations"], rule["rows"] / rows)

    rules = tuple(map(named_rule, lists["rules"]))
    return Profile(
        rules,
        tuple(map(named_key, lists["keys"])),
        names(lists["constants"]),
        measure,
        min_score,
        rows,
        cover=tuple(rules[position] for position in found["cover"]["rules"]),
        entities=tuple(map(names, found["cover"]["entities"])),
        empty=names(found["empty"]),
        nearly_constant=names(found["nearly_constant"]),
        doubts=raised(lists["doubts"]),
    )
