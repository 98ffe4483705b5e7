"""Many tests on one table, which is encoded once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Event

from infosift._core import native
from infosift._core.running import running
from infosift._core.settings import (
    PERMUTATIONS,
    EstimateSettings,
    Rng,
    TestMethod,
    TestSettings,
    warn_of_idle_options,
)
from infosift._exceptions import InputError
from infosift._mixed.doubts import warn_of_serial_rows
from infosift._prepare.sample import Sample
from infosift._results.ci_test import CITestResult

# An analytic test of no more cells than this ends too soon to need threads that heed Ctrl-C.
FEW_CELLS = 20_000


def search_settings(
    method: TestMethod,
    permutations: int | None,
    rng: Rng,
    series: bool,
    default: int = PERMUTATIONS,
) -> TestSettings:
    """The test as a search wants it: most of its tests end far from significance, so stop early."""
    settings = TestSettings.of(
        EstimateSettings.of(rng=rng),
        permutations=default if permutations is None else permutations,
        early_stop=True,
        method=method,
        series=series,
    )
    if settings.is_analytic:
        warn_of_idle_options("method='analytic'", permutations=settings.permutations != default)
    return settings


def require_reachable(option: str, level: float, settings: TestSettings) -> None:
    if settings.least_pvalue > level:
        raise InputError(
            f"with {settings.permutations:,} permutations no p-value can reach {option}={level:g}, "
            "so everything would look independent; raise one or the other, or use method='analytic'"
        )


def result_of(
    outcome: native.TestOutcome,
    sample: Sample,
    sets: Sequence[Sequence[str]],
    settings: TestSettings,
    unit: float = 1.0,
) -> CITestResult:
    x, y, z = map(tuple, sets)
    null = outcome.null_distribution / unit
    null.flags.writeable = False
    kinds = {name: sample.kind(name) for name in x + y + z}
    found = outcome.statistic / unit, outcome.pvalue, null, outcome.stopped_early
    asked = settings.method, sample.groups, settings.series
    return CITestResult(x, y, z, *found, sample.rows, kinds, *asked)


@dataclass(frozen=True)
class Tester:
    """Remembers each answer. Safe to call from several threads, which at worst repeat a test."""

    sample: Sample
    settings: TestSettings
    threads: int | None
    progress: bool | None = False
    # False if the rows were sorted, which can make any table look serial.
    is_in_order: bool = True
    _known: dict[object, native.TestOutcome] = field(default_factory=dict, repr=False)
    _warned: Event = field(default_factory=Event, repr=False)

    def test(self, x: Iterable[str], y: Iterable[str], z: Iterable[str]) -> CITestResult:
        sets = tuple(x), tuple(y), tuple(z)
        return result_of(self._run(sets, self.settings), self.sample, sets, self.settings)

    def statistic(self, x: Iterable[str], y: Iterable[str], z: Iterable[str]) -> float:
        """The test's statistic alone, for a small part of its cost."""
        sets = tuple(x), tuple(y), tuple(z)
        least = (
            self.settings if self.settings.is_analytic else replace(self.settings, permutations=1)
        )
        return self._run(sets, least).statistic

    def information(self, x: Iterable[str], y: Iterable[str], z: Iterable[str]) -> float:
        arrays = self.sample.split(tuple(x), tuple(y), tuple(z))
        with running(self.threads, False) as runner:
            return native.cmi(runner, arrays, self.settings.estimate)[0]

    def _run(self, sets: tuple[tuple[str, ...], ...], settings: TestSettings) -> native.TestOutcome:
        x, y, z = map(frozenset, sets)
        question = frozenset((x, y)), z, settings.permutations
        if question not in self._known:
            outcome = self._known[question] = self._compute(sets, settings)
            if outcome.looks_serial and self.is_in_order and not self._warned.is_set():
                self._warned.set()
                warn_of_serial_rows(sets[0], sets[1])
        return self._known[question]

    def _compute(self, sets: Sequence[Sequence[str]], settings: TestSettings) -> native.TestOutcome:
        if not settings.is_analytic:
            with running(self.threads, self.progress) as runner:
                return native.ci_test(runner, self.sample.split(*sets), settings, self.sample.units)
        positions = [[self._positions[name] for name in names] for names in sets]
        if self.sample.rows * sum(map(len, sets)) <= FEW_CELLS:
            return self._analytic.test(None, positions)
        with running(1, False) as runner:
            return self._analytic.test(runner, positions)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.sample.arrays)}

    @cached_property
    def _analytic(self) -> native.AnalyticTester:
        columns = list(self.sample.arrays.values())
        with running(self.threads, False) as runner:
            return native.AnalyticTester(runner, columns, self.settings, self.sample.units)

    def __reduce__(self) -> tuple[type["Tester"], tuple[object, ...]]:
        """Copies start with no answers, which cannot be pickled."""
        return Tester, (self.sample, self.settings, self.threads, self.progress, self.is_in_order)
