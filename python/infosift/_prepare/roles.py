"""Which of the table's columns play which part in a call."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import Self

from infosift._base.names import Names, resolve
from infosift._exceptions import InputError

MAX_COLUMNS = 100_000


@dataclass(frozen=True)
class Roles:
    targets: tuple[str, ...]
    # In table order, with the given columns.
    candidates: tuple[str, ...]
    given: tuple[str, ...]
    # The candidates that the user asked for by name.
    named: frozenset[str]
    weights: str | None
    counts: str | None
    groups: str | None
    # Those of a streamed table, which the core no longer sees as such.
    identifiers: frozenset[str] = frozenset()

    @property
    def in_use(self) -> list[str]:
        others = [name for name in (self.groups, self.weights, self.counts) if name is not None]
        return [*self.targets, *self.candidates, *others]

    @classmethod
    def of(
        cls,
        known: Sequence[str],
        target: Names | EllipsisType,
        columns: Names,
        exclude: Names,
        given: Names = (),
        weights: str | None = None,
        counts: str | None = None,
        groups: str | None = None,
        given_as: str = "given",
    ) -> Self:
        """`given_as` says, for a message, why a given column cannot be excluded."""
        targets = () if target is ... else resolve(target, known, "target")
        if not targets and target is not ...:
            raise InputError("target must name at least one column")
        parts = dict.fromkeys(targets, "target")
        for option, name in (("weights", weights), ("counts", counts), ("groups", groups)):
            if name is not None and not isinstance(name, str):
                raise InputError(
                    f"{option} must be the name of a column; add the {option} to the table"
                )
            if name in parts:
                raise InputError(
                    f"column {name!r} cannot be both the {parts[name]} and the {option}"
                )
            parts |= dict.fromkeys(resolve(name, known, option), option)
        given = resolve(given, known, "given")
        named = frozenset([*given, *resolve(columns, known, "columns")])
        if clash := named.intersection(parts):
            name = min(clash)
            raise InputError(
                f"column {name!r} is the {parts[name]}, so it cannot be a candidate too"
            )
        excluded = set(resolve(exclude, known, "exclude"))
        if clash := frozenset(excluded.intersection(given)):
            raise InputError(f"column {min(clash)!r} is both {given_as} and excluded; choose one")
        allowed = set(known if columns is None else named) - parts.keys() - excluded
        if not allowed:
            rest = " beside the target" if targets else ", so there are no columns to look at"
            raise InputError(f"no candidate column is left{rest}; name at least one")
        if len(allowed) > MAX_COLUMNS:
            raise InputError(
                f"a call takes at most {MAX_COLUMNS:,} columns, not {len(allowed):,}; "
                "choose some with `columns`"
            )
        candidates = tuple(name for name in known if name in allowed)
        return cls(targets, candidates, given, named, weights, counts, groups)
