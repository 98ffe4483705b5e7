"""Checks the shape and the names of tiers and edges. The core checks that they agree."""

from collections.abc import Iterable, Sequence, Set

from infosift._base.names import Names, resolve
from infosift._exceptions import InputError


def checked_tiers(tiers: Iterable[Names] | None, known: Sequence[str]) -> list[tuple[str, ...]]:
    if tiers is None:
        return []
    if not _is_ordered(tiers):
        raise InputError(f"tiers takes a list of lists of names, earliest first, not {tiers!r}")
    return [resolve(tier, known, "tiers") for tier in tiers]


def checked_edges(
    edges: Iterable[Sequence[str]] | None, known: Sequence[str], option: str
) -> list[tuple[str, str]]:
    if edges is None:
        return []
    pairs = []
    for edge in edges if isinstance(edges, Iterable) else [edges]:
        pair = tuple(edge) if _is_ordered(edge) else ()
        if len(pair) != 2:
            raise InputError(
                f"{option} takes a list of (source, target) pairs, such as [('a', 'b')]; "
                f"{edge!r} is not a pair"
            )
        resolve(pair, known, option)
        pairs.append((str(pair[0]), str(pair[1])))
    return pairs


def _is_ordered(items: object) -> bool:
    return isinstance(items, Iterable) and not isinstance(items, str | Set | dict)
