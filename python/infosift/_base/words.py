"""Counts and lists in words, for messages and results."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], last: str = "and", most: int = 8) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(names: Iterable[str], last: str = "and", most: int = 8) -> str:
    return listed(list(map(repr, names)), last, most)
