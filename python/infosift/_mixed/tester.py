"""Many tests on one table, which is encoded once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from infosift._core import native
from infosift._core.running import running
from infosift._core.settings import EstimateSettings, Rng, TestSettings
from infosift._errors import InputError
from infosift._prepare.sample import Sample
from infosift._results.ci_test import CITestResult


def stopping_early(permutations: int, rng: Rng) -> TestSettings:
    """The default test as a search wants it: most of its tests end far from significance."""
    return TestSettings.of(EstimateSettings.of(rng=rng), permutations=permutations, early_stop=True)


def require_reachable(option: str, level: float, settings: TestSettings) -> None:
    if 1 / (settings.permutations + 1) > level:
        raise InputError(
            f"with {settings.permutations:,} permutations no p-value can reach {option}={level:g}, "
            "so everything would look independent; raise one or the other"
        )


def result_of(
    outcome: native.TestOutcome,
    sample: Sample,
    sets: Sequence[Sequence[str]],
    settings: TestSettings,
    nats_per_unit: float = 1.0,
) -> CITestResult:
    x, y, z = map(tuple, sets)
    unit = 1.0 if settings.refine else nats_per_unit
    null = outcome.null_distribution / unit
    null.flags.writeable = False
    kinds = {name: sample.kind(name) for name in x + y + z}
    statistic, early = outcome.statistic / unit, outcome.stopped_early
    return CITestResult(x, y, z, statistic, outcome.pvalue, null, early, sample.rows, kinds)


@dataclass(frozen=True)
class Tester:
    """Remembers each answer. Safe to call from several threads, which at worst repeat a test."""

    sample: Sample
    settings: TestSettings
    threads: int | None
    progress: bool | None = False
    _known: dict[object, native.TestOutcome] = field(default_factory=dict, repr=False)

    def test(self, x: Iterable[str], y: Iterable[str], z: Iterable[str]) -> CITestResult:
        sets = tuple(x), tuple(y), tuple(z)
        return result_of(self._run(sets, self.settings), self.sample, sets, self.settings)

    def statistic(self, x: Iterable[str], y: Iterable[str], z: Iterable[str]) -> float:
        """The test's statistic alone, for a small part of its cost."""
        sets = tuple(x), tuple(y), tuple(z)
        return self._run(sets, replace(self.settings, permutations=1)).statistic

    def information(self, x: Iterable[str], y: Iterable[str], z: Iterable[str]) -> float:
        arrays = self.sample.split(tuple(x), tuple(y), tuple(z))
        with running(self.threads, False, "estimates") as runner:
            return native.cmi(runner, arrays, self.settings.estimate)[0]

    def _run(self, sets: tuple[tuple[str, ...], ...], settings: TestSettings) -> native.TestOutcome:
        x, y, z = map(frozenset, sets)
        question = frozenset((x, y)), z, settings.permutations
        if question not in self._known:
            with running(self.threads, self.progress, "permutations") as runner:
                self._known[question] = native.ci_test(runner, self.sample.split(*sets), settings)
        return self._known[question]

    def __reduce__(self) -> tuple[type["Tester"], tuple[object, ...]]:
        """Copies start with no answers, which cannot be pickled."""
        return Tester, (self.sample, self.settings, self.threads, self.progress)
