"""Many tests on one table, for the causal adapters."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from infosift._base.options import Rng
from infosift._core import native
from infosift._core.requests import Answer, RawTable
from infosift._core.running import running
from infosift._doubts import Doubt, raise_new_kinds
from infosift._encode.nulls import Nulls
from infosift._exceptions import TooFewRowsError
from infosift._mixed.options import TEST, Options, TestMethod, estimate_options, method_options

# A default or analytic test of no more cells than this ends too soon to need to heed Ctrl-C.
FEW_CELLS = 20_000


def search_options(method: TestMethod, permutations: int | None, rng: Rng, nulls: Nulls) -> Options:
    """Most tests of a search end far from significance, so they stop early. A p-value that a time
    limit had made coarse would be read as independence, so there is none."""
    estimate = estimate_options(rng, nulls, time_limit=None)
    options = {"estimate": estimate, "early_stop": True, "time_limit": None}
    return TEST | options | method_options(method, permutations)


@dataclass(frozen=True)
class Tester:
    """Remembers each answer. Safe to call from several threads, which at worst repeat a test."""

    table: RawTable
    options: Options
    threads: int | None
    # The first doubt of each kind.
    doubts: dict[str, Doubt] = field(default_factory=dict)
    _known: dict[object, Answer] = field(default_factory=dict, repr=False)

    def test(self, *sets: Sequence[str]) -> Answer:
        x, y, z = map(frozenset, sets)
        key = frozenset((x, y)), z
        if key not in self._known:
            is_quick = self.options["method"] != "permutation"
            cells = len(self.table.columns[0].values) * sum(map(len, sets))
            if is_quick and cells <= FEW_CELLS:
                found = self._native.test(None, sets)
            else:
                with running(1 if is_quick else self.threads, False) as runner:
                    found = self._native.test(runner, sets)
            raise_new_kinds(found["doubts"], self.doubts)
            self._known[key] = found
        return self._known[key]

    def information(self, *sets: Sequence[str]) -> float:
        """At least 0, as libraries rank links by its size."""
        with running(self.threads, False) as runner, suppress(TooFewRowsError):
            return max(0.0, float(self._native.cmi(runner, sets)["value"]))
        # The test of these columns says that they seldom meet.
        return 0.0

    @cached_property
    def _native(self) -> native.Tester:
        with running(self.threads, False) as runner:
            return native.Tester(runner, self.table, self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        """The core's part cannot be pickled, so a copy makes its own."""
        return Tester, (self.table, self.options, self.threads, self.doubts)
