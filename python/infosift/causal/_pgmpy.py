"""The test as pgmpy calls it."""

import threading
from collections.abc import Hashable, Iterable

from infosift._base.names import resolve
from infosift._exceptions import InputError
from infosift._mixed.tester import Tester, require_reachable
from infosift._results.ci_test import CITestResult


class PgmpyTest:
    def __init__(self, tester: Tester) -> None:
        self._tester = tester
        self._names = tuple(tester.sample.arrays)
        # pgmpy calls from several threads, and each reads the attributes of its own last call.
        self._last: dict[int, CITestResult] = {}

    def is_independent(
        self,
        X: Hashable,
        Y: Hashable,
        Z: Iterable[Hashable] = (),
        significance_level: float = 0.05,
        **_unused: object,
    ) -> bool:
        require_reachable("significance_level", significance_level, self._tester.settings)
        return self.run_test(X, Y, Z)[1] > significance_level

    __call__ = is_independent

    def run_test(self, X: Hashable, Y: Hashable, Z: Iterable[Hashable] = ()) -> tuple[float, float]:
        """The statistic and the p-value."""
        x, y, z = (resolve(map(str, some), self._names, "pgmpy_test") for some in ([X], [Y], Z))
        if len({*x, *y, *z}) < len(x + y + z):
            raise InputError(f"{X!r} and {Y!r} must differ, and neither may be in Z")
        result = self._last[threading.get_ident()] = self._tester.test(x, y, z)
        return result.statistic, result.pvalue

    @property
    def statistic_(self) -> float:
        return self._result().statistic

    @property
    def p_value_(self) -> float:
        return self._result().pvalue

    @property
    def effect_size_(self) -> float:
        result = self._result()
        return max(0.0, self._tester.information(result.x, result.y, result.z))

    def _result(self) -> CITestResult:
        if threading.get_ident() not in self._last:
            raise AttributeError("no test has been run yet")
        return self._last[threading.get_ident()]
