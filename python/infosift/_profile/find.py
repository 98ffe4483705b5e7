"""`profile`: from a table to its rules, keys and constants."""

from collections.abc import Sequence
from typing import Literal

from infosift._base.names import Names, resolve
from infosift._base.options import one_of, real_number, whole_number
from infosift._core import native
from infosift._core.cluster import Client, results, tasks
from infosift._core.requests import ProfileRequest, Share
from infosift._core.running import running
from infosift._encode.codes import Codes, categories
from infosift._encode.column import Column, as_column
from infosift._encode.nulls import usable_rows
from infosift._exceptions import InputError
from infosift._profile.remarks import is_nearly_constant, repeated_rows
from infosift._read import Data, open_table
from infosift._results.profile import MEASURES, Key, Profile, Rule

NULL_POLICIES = ("category", "skip", "drop", "raise")


def profile(
    data: Data,
    *,
    measure: Literal["rfi", "mu", "g3"] = "rfi",
    max_size: int = 2,
    min_score: float = 0.75,
    columns: Names | None = None,
    exclude: Names = (),
    nulls: Literal["category", "skip", "drop", "raise"] = "category",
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
    table = open_table(data)
    chosen = set(table.names if columns is None else resolve(columns, table.names, "columns"))
    chosen -= set(resolve(exclude, table.names, "exclude"))
    names = [name for name in table.names if name in chosen]
    if not names:
        raise InputError("there are no columns to profile")
    loaded = [as_column(series) for series in table.load(names)]
    loaded = usable_rows(loaded, "category" if nulls == "skip" else nulls)
    coded = [categories(column) for column in loaded]
    missing = [
        None if column.missing is None else codes.levels - 1
        for column, codes in zip(loaded, coded, strict=True)
    ]
    arrays = [codes.array for codes in coded]
    max_size = min(max_size, len(names))
    request = ProfileRequest(arrays, missing, measure, max_size, min_score, nulls == "skip")
    with running(threads, progress) as runner:
        if client is None:
            return _named([native.profile(runner, request, (0, 1))], loaded, coded, request)
    with tasks(client, _run_share, request) as cluster:
        # Every share repeats the work on the smaller sets, so more of them would gain little.
        count = min(cluster.slots, len(names))
        shares = list(results(cluster, [(index, count) for index in range(count)]))
    return _named(shares, loaded, coded, request)


def _run_share(request: ProfileRequest, share: tuple[int, int]) -> Share:
    return native.profile(native.Runner(1), request, share)


def _named(
    shares: Sequence[Share], loaded: list[Column], coded: list[Codes], request: ProfileRequest
) -> Profile:
    """Joins the shares in the core's own order, and puts names for positions."""
    rows, constants = len(loaded[0]), shares[0][2]

    def names(positions: Sequence[int]) -> tuple[str, ...]:
        return tuple(loaded[position].name for position in positions)

    def named_key(columns: list[int], repeats: int, by_chance: bool) -> Key:
        has_rows = repeats > 0 and len(columns) == 1
        repeated = repeated_rows(loaded[columns[0]], coded[columns[0]]) if has_rows else ()
        return Key(names(columns), repeats, by_chance, repeated)

    found = [rule for share in shares for rule in share[0]]
    found.sort(key=lambda rule: (-rule[2], len(rule[0]), rule[0], rule[1]))
    rules = tuple(
        Rule(names(columns), loaded[target].name, score, violations, covered / rows)
        for columns, target, score, violations, covered in found
    )
    keys = [key for share in shares for key in share[1]]
    keys.sort(key=lambda key: (len(key[0]), key[1], key[0]))
    entities, cover = native.minimal_cover([rule[:3] for rule in found])
    return Profile(
        rules,
        tuple(named_key(*key) for key in keys),
        names(constants),
        request.measure,
        request.min_score,
        rows,
        cover=tuple(rules[position] for position in cover),
        entities=tuple(map(names, entities)),
        empty=names([position for position in constants if loaded[position].missing is not None]),
        nearly_constant=tuple(
            column.name
            for column, codes in zip(loaded, coded, strict=True)
            if is_nearly_constant(column, codes)
        ),
    )
