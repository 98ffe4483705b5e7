"""Which of the table's columns play which part in a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from infosift._base.names import Names, resolve
from infosift._errors import InputError

MAX_COLUMNS = 100_000


@dataclass(frozen=True)
class Roles:
    targets: tuple[str, ...]
    # In table order, with the given columns.
    candidates: tuple[str, ...]
    given: tuple[str, ...]
    weights: str | None
    # The candidates that the user asked for by name.
    named: frozenset[str]

    def choices(self, known: Sequence[str]) -> int:
        """The number of the table's columns that a set could have been picked from."""
        return len(known) - len(self.targets) - (self.weights is not None)

    @classmethod
    def of(
        cls,
        known: Sequence[str],
        target: Names,
        columns: Names | None = None,
        exclude: Names = (),
        given: Names = (),
        weights: str | None = None,
    ) -> Self:
        targets = resolve(target, known, "target")
        if not targets:
            raise InputError("target must name at least one column")
        if weights is not None and not isinstance(weights, str):
            raise InputError("weights must be the name of a column; add the weights to the table")
        reserved = {*targets, *resolve(() if weights is None else weights, known, "weights")}
        if weights in targets:
            raise InputError(f"column {weights!r} cannot be both the target and the weights")
        given = resolve(given, known, "given")
        named = frozenset([*given, *resolve(() if columns is None else columns, known, "columns")])
        if clash := named & reserved:
            part = "the weights" if min(clash) == weights else "the target"
            raise InputError(f"column {min(clash)!r} is {part}, so it cannot be a candidate too")
        excluded = set(resolve(exclude, known, "exclude"))
        if clash := frozenset(excluded.intersection(given)):
            raise InputError(f"column {min(clash)!r} is both given and excluded; choose one")
        allowed = set(known if columns is None else named) - reserved - excluded
        if not allowed:
            raise InputError("no candidate column is left beside the target; name at least one")
        if len(allowed) > MAX_COLUMNS:
            raise InputError(
                f"a search takes at most {MAX_COLUMNS:,} columns, not {len(allowed):,}; "
                "choose some with `columns`"
            )
        return cls(targets, tuple(name for name in known if name in allowed), given, weights, named)
