"""Grows and shrinks a blanket by conditional tests."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from infosift._mixed.tester import Tester

# A statistic this high is added without its permutations, which the shrinking runs anyway.
OVERWHELMING = 8.0
# The same for an analytic test, whose statistic is a normal score. This is p = 2e-9.
OVERWHELMING_SCORE = 6.0
# A statistic below this has no hope of a small p-value.
HOPELESS = 1.5


def without(name: str, names: Sequence[str]) -> list[str]:
    return [other for other in names if other != name]


@dataclass(frozen=True)
class Selection:
    tester: Tester
    targets: tuple[str, ...]
    level: float

    @property
    def _overwhelming(self) -> float:
        is_score = self.tester.settings.is_analytic or self.tester.sample.units is not None
        return OVERWHELMING_SCORE if is_score else OVERWHELMING

    def run(
        self,
        candidates: Sequence[str],
        propose: Callable[[Sequence[str]], Iterator[tuple[str, ...]]],
    ) -> list[str]:
        """Takes the most striking proposal that leads to a new blanket, while any does."""
        blanket: list[str] = []
        seen = {frozenset(blanket)}
        while True:
            for proposal in self._dependent(propose(blanket), blanket):
                grown = [name for name in candidates if name in {*blanket, *proposal}]
                shrunk = self._shrink(grown, self._overwhelming)
                if frozenset(shrunk) not in seen:
                    break
            else:
                return self._shrink(blanket, math.inf)
            blanket = shrunk
            seen.add(frozenset(blanket))

    def _dependent(
        self, proposals: Iterator[tuple[str, ...]], blanket: Sequence[str]
    ) -> Iterator[tuple[str, ...]]:
        """Single columns first, as they are the cheapest to test and the least likely chance."""
        distinct = [proposal for proposal in dict.fromkeys(proposals) if proposal]
        for size in sorted(set(map(len, distinct))):
            statistics = {
                proposal: self.tester.statistic(proposal, self.targets, blanket)
                for proposal in distinct
                if len(proposal) == size
            }
            for proposal in sorted(statistics, key=statistics.__getitem__, reverse=True):
                # A set was picked from very many, so passing one test is not enough.
                if statistics[proposal] > self._overwhelming or (
                    size == 1
                    and statistics[proposal] > HOPELESS
                    and self.tester.test(proposal, self.targets, blanket).pvalue <= self.level
                ):
                    yield proposal

    def _shrink(self, blanket: list[str], trusted: float) -> list[str]:
        """Removes the weakest redundant column until none is. Above `trusted`, none is tested."""
        statistics = {
            name: self.tester.statistic([name], self.targets, without(name, blanket))
            for name in blanket
        }
        for name in sorted(blanket, key=statistics.__getitem__):
            others = without(name, blanket)
            if (
                statistics[name] <= trusted
                and self.tester.test([name], self.targets, others).pvalue > self.level
            ):
                return self._shrink(others, trusted)
        return blanket
