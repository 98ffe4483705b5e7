"""The test as causal-learn calls it."""

from collections.abc import Iterable
from typing import Any

from causallearn.utils.cit import CIT_Base, register_ci_test
from numpy.typing import NDArray

from infosift._doubts import Doubt
from infosift._exceptions import InputError
from infosift._mixed.options import Options
from infosift._mixed.tester import Tester
from infosift.causal._arrays import names_at, table_of


class CausalLearnTest(CIT_Base):  # type: ignore[misc]
    """causal-learn builds a test from its class, so each set of options is a subclass."""

    test_options: Options
    reading: Options
    threads: int | None

    def __init__(self, data: NDArray[Any], **options: object) -> None:
        # This includes `cache_path`: causal-learn's file cannot tell large tables apart.
        if given := [name for name, value in options.items() if value is not None]:
            raise InputError(
                f"infosift's test does not take {given[0]}= from causal-learn; its options go to "
                "causal_learn_test()"
            )
        super().__init__(data)
        self.method = "infosift"
        self._tester = Tester(table_of(data, **self.reading), self.test_options, self.threads)

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(self._tester.doubts.values())

    def __call__(
        self,
        X: int | Iterable[int],
        Y: int | Iterable[int],
        condition_set: Iterable[int] | None = None,
    ) -> float:
        z = () if condition_set is None else condition_set
        return float(self._tester.test(names_at(X), names_at(Y), names_at(z))["pvalue"])

    def __reduce__(self) -> tuple[Any, ...]:
        """A fitted graph keeps its test, and the subclass has no name to be pickled by."""
        return object.__new__, (CausalLearnTest,), self.__dict__


def register(options: Options, reading: Options, threads: int | None) -> str:
    attributes = {"test_options": options, "reading": reading, "threads": threads}
    name = f"infosift{attributes}"
    register_ci_test(name, type(CausalLearnTest.__name__, (CausalLearnTest,), attributes))
    return name
