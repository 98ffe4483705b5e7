"""`profile`: from a table to its rules, keys and constants."""

from collections.abc import Sequence
from typing import Literal

from infosift._base.names import Names, resolve
from infosift._base.options import one_of, real_number, whole_number
from infosift._core import native
from infosift._core.cluster import Client, results, tasks
from infosift._core.requests import ProfileRequest, Share
from infosift._core.running import running
from infosift._encode.codes import categories
from infosift._encode.column import as_column
from infosift._encode.nulls import Nulls, usable_rows
from infosift._errors import InputError
from infosift._read import Data, open_table
from infosift._results.profile import MEASURES, Key, Profile, Rule


def profile(
    data: Data,
    *,
    measure: Literal["rfi", "mu", "g3"] = "rfi",
    max_size: int = 2,
    min_score: float = 0.75,
    columns: Names | None = None,
    exclude: Names = (),
    nulls: Nulls = "category",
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
            rows that lack the rule's target are left out. "drop" leaves out each row that lacks
            any value, and "raise" refuses it.
        client: A Dask client, whose workers then share the column sets. The result is the same.
        threads: By default, the cores that the process may use. The result does not depend on it.
        progress: Whether to show progress; by default, on a terminal or in a notebook.

    Returns:
        The rules, best first, with the table's `keys` and `constants`.

    Examples:
        >>> import infosift
        >>> table = {"zip": [1, 2, 3, 4] * 10, "city": ["Aa", "Aa", "Be", "Ce"] * 10}
        >>> infosift.profile(table)[0]
        Rule(columns=('zip',), target='city', score=1.0, violations=0)
    """
    one_of("measure", measure, MEASURES)
    max_size = whole_number("max_size", max_size)
    min_score = real_number("min_score", min_score, most=1)
    table = open_table(data)
    chosen = set(table.names if columns is None else resolve(columns, table.names, "columns"))
    chosen -= set(resolve(exclude, table.names, "exclude"))
    names = [name for name in table.names if name in chosen]
    if not names:
        raise InputError("there are no columns to profile")
    loaded = usable_rows([as_column(series) for series in table.load(names)], nulls)
    coded = [categories(column) for column in loaded]
    missing = [
        None if column.missing is None else codes.levels - 1
        for column, codes in zip(loaded, coded, strict=True)
    ]
    arrays = [codes.array for codes in coded]
    request = ProfileRequest(arrays, missing, measure, min(max_size, len(names)), min_score)
    with running(threads, progress, "column sets") as runner:
        if client is None:
            return _named([native.profile(runner, request, (0, 1))], names, request)
    with tasks(client, _run_share, request) as cluster:
        # Every share repeats the work on the smaller sets, so more of them would gain little.
        count = min(cluster.slots, len(names))
        shares = list(results(cluster, [(index, count) for index in range(count)]))
    return _named(shares, names, request)


def _run_share(request: ProfileRequest, share: tuple[int, int]) -> Share:
    return native.profile(native.Runner(1), request, share)


def _named(shares: Sequence[Share], names: Sequence[str], request: ProfileRequest) -> Profile:
    """Joins the shares in the core's own order, and puts names for positions."""

    def name_all(positions: list[int]) -> tuple[str, ...]:
        return tuple(names[position] for position in positions)

    rules = [rule for share in shares for rule in share[0]]
    rules.sort(key=lambda rule: (-rule[2], len(rule[0]), rule[0], rule[1]))
    keys = [key for share in shares for key in share[1]]
    keys.sort(key=lambda key: (len(key[0]), key[1], key[0]))
    return Profile(
        tuple(Rule(name_all(rule[0]), names[rule[1]], *rule[2:]) for rule in rules),
        tuple(Key(name_all(columns), repeats) for columns, repeats in keys),
        name_all(shares[0][2]),
        request.measure,
        request.min_score,
        len(request.codes[0]),
    )
