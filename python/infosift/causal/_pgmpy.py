"""The test as pgmpy calls it."""

import threading
from collections.abc import Hashable, Iterable

from infosift._base.names import resolve
from infosift._mixed.tester import Tester, require_reachable
from infosift._results.ci_test import CITestResult


class PgmpyTest:
    def __init__(self, tester: Tester) -> None:
        self._tester = tester
        self._names = tuple(tester.sample.arrays)
        # pgmpy calls from several threads, and each reads the attributes of its own last call.
        self._last: dict[int, CITestResult] = {}

    def __call__(
        self,
        X: Hashable,
        Y: Hashable,
        Z: Iterable[Hashable] = (),
        significance_level: float = 0.05,
        **_unused: object,
    ) -> bool:
        """True means independent."""
        require_reachable("significance_level", significance_level, self._tester.settings)
        x, y, z = (resolve(map(str, some), self._names, "pgmpy_test") for some in ([X], [Y], Z))
        result = self._last[threading.get_ident()] = self._tester.test(x, y, z)
        return result.pvalue > significance_level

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
