"""The test as pgmpy calls it."""

import threading
from collections.abc import Hashable, Iterable

from infosift._base.names import resolve
from infosift._core import native
from infosift._doubts import Doubt
from infosift._exceptions import InputError
from infosift._mixed.tester import Tester


class PgmpyTest:
    def __init__(self, tester: Tester) -> None:
        self._tester = tester
        self._names = tuple(column.name for column in tester.table.columns)
        # pgmpy calls from several threads, and each reads the attributes of its own last call.
        self._last: dict[int, list[tuple[str, ...]]] = {}

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(self._tester.doubts.values())

    def is_independent(
        self,
        X: Hashable,
        Y: Hashable,
        Z: Iterable[Hashable] = (),
        significance_level: float = 0.05,
        **_unused: object,
    ) -> bool:
        native.require_reachable(self._tester.options, "significance_level", significance_level)
        return self.run_test(X, Y, Z)[1] > significance_level

    __call__ = is_independent

    def run_test(self, X: Hashable, Y: Hashable, Z: Iterable[Hashable] = ()) -> tuple[float, float]:
        """The statistic and the p-value."""
        x, y, z = (resolve(map(str, some), self._names, "pgmpy_test") for some in ([X], [Y], Z))
        if len({*x, *y, *z}) < len(x + y + z):
            raise InputError(f"{X!r} and {Y!r} must differ, and neither may be in Z")
        self._last[threading.get_ident()] = [x, y, z]
        found = self._tester.test(x, y, z)
        return found["statistic"], found["pvalue"]

    @property
    def statistic_(self) -> float:
        return float(self._tester.test(*self._sets())["statistic"])

    @property
    def p_value_(self) -> float:
        return float(self._tester.test(*self._sets())["pvalue"])

    @property
    def effect_size_(self) -> float:
        return self._tester.information(*self._sets())

    def _sets(self) -> list[tuple[str, ...]]:
        if threading.get_ident() not in self._last:
            raise AttributeError("no test has been run yet")
        return self._last[threading.get_ident()]
