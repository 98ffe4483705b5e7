"""The test as tigramite calls it."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from tigramite.independence_tests.independence_tests_base import CondIndTest

from infosift._core import native
from infosift._doubts import Doubt
from infosift._exceptions import InputError
from infosift._mixed.options import Options
from infosift._mixed.tester import Tester
from infosift.causal._arrays import names_at, table_of


class TigramiteTest(CondIndTest):  # type: ignore[misc]
    """Each `array` is variables by samples, lagged and masked anew, so none can be kept."""

    measure = "infosift"
    two_sided = False

    def __init__(
        self, options: Options, reading: Options, mask_type: str | None, threads: int | None
    ) -> None:
        self._options, self._reading, self._threads = options, reading, threads
        self._doubts: dict[str, Doubt] = {}
        super().__init__(
            significance="shuffle_test", sig_samples=options["permutations"], mask_type=mask_type
        )

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(self._doubts.values())

    def run_test(
        self,
        X: Any,
        Y: Any,
        Z: Any = None,
        tau_max: int = 0,
        cut_off: str = "2xtau_max",
        alpha_or_thres: float | None = None,
    ) -> Any:
        self._require_reachable(alpha_or_thres)
        return super().run_test(X, Y, Z, tau_max, cut_off, alpha_or_thres)

    def run_test_raw(
        self,
        x: NDArray[Any],
        y: NDArray[Any],
        z: NDArray[Any] | None = None,
        x_type: NDArray[Any] | None = None,
        y_type: NDArray[Any] | None = None,
        z_type: NDArray[Any] | None = None,
        alpha_or_thres: float | None = None,
    ) -> Any:
        self._require_reachable(alpha_or_thres)
        return super().run_test_raw(x, y, z, x_type, y_type, z_type, alpha_or_thres)

    def _require_reachable(self, level: float | None) -> None:
        if level is not None:
            native.require_reachable(self._options, "pc_alpha or alpha_level", level)

    def get_dependence_measure(
        self, array: NDArray[Any], xyz: NDArray[Any], data_type: NDArray[Any] | None = None
    ) -> float:
        return self._tester(array, data_type).information(*_roles(xyz))

    def get_shuffle_significance(
        self,
        array: NDArray[Any],
        xyz: NDArray[Any],
        value: float,
        data_type: NDArray[Any] | None = None,
        return_null_dist: bool = False,
    ) -> float | tuple[float, NDArray[np.float64]]:
        found = self._tester(array, data_type).test(*_roles(xyz))
        pvalue = float(found["pvalue"])
        return (pvalue, found["null_distribution"]) if return_null_dist else pvalue

    def get_model_selection_criterion(self, *_arguments: object, **_options: object) -> NoReturn:
        raise InputError("infosift's test cannot choose pc_alpha; give a number such as 0.05")

    def _tester(self, array: NDArray[Any], data_type: NDArray[Any] | None) -> Tester:
        reading = dict(self._reading)
        if data_type is not None:
            # A variable that is discrete only at times is a number that repeats.
            discrete = np.all(data_type, axis=1)
            reading["categorical"] = names_at(np.flatnonzero(discrete))
            reading["numeric"] = names_at(np.flatnonzero(~discrete))
        return Tester(table_of(array.T, **reading), self._options, self._threads, self._doubts)


def _roles(xyz: NDArray[Any]) -> list[list[str]]:
    return [names_at(np.flatnonzero(xyz == role)) for role in range(3)]
