"""The options of the estimates and tests, checked and named as the core reads them."""

from numbers import Integral, Real
from typing import Any, Literal, TypeAlias, get_args

from infosift._base.options import Rng, one_of, seconds, seed_of, switch, whole_number
from infosift._core import native
from infosift._doubts import warn_of_idle_options
from infosift._encode.nulls import NULL_POLICIES, Nulls
from infosift._exceptions import InputError

Estimator: TypeAlias = Literal["auto", "cmih", "fp", "ms", "ravk", "lh"]
Transform: TypeAlias = Literal["auto", "rank"] | None
Scheme: TypeAlias = Literal["locat", "loct", "glot"]
TestMethod: TypeAlias = Literal["auto", "permutation", "analytic"]
Options: TypeAlias = dict[str, Any]

MAX_PERMUTATIONS = 10_000_000
TEST = native.DEFAULTS["ci_test"]
ESTIMATE = native.DEFAULTS["cmi"]


def estimate_options(
    rng: Rng,
    nulls: Nulls,
    time_limit: float | None,
    estimator: Estimator = ESTIMATE["estimator"],
    neighbors: float | None = ESTIMATE["neighbors"],
    transform: Transform = ESTIMATE["transform"],
) -> Options:
    if transform is not None and not (isinstance(transform, str) and transform in ("auto", "rank")):
        raise InputError(f"transform must be 'auto', 'rank' or None, not {transform!r}")
    if one_of("estimator", estimator, get_args(Estimator)) == "lh":
        warn_of_idle_options("estimator='lh'", neighbors=neighbors is not None)
    return {
        "estimator": estimator,
        "neighbors": _neighbors(neighbors),
        "transform": transform or "raw",
        "seed": seed_of(rng),
        "nulls": "drop" if one_of("nulls", nulls, NULL_POLICIES) == "drop" else "category",
        "time_limit": seconds(time_limit),
    }


def method_options(
    method: TestMethod,
    permutations: int | None,
    scheme: Scheme | None = None,
    refine: bool | None = None,
) -> Options:
    """The method and the options that the caller named, any of which makes "auto" permute."""
    named: Options = {}
    if permutations is not None:
        named["permutations"] = whole_number("permutations", permutations, most=MAX_PERMUTATIONS)
    if scheme is not None:
        named["scheme"] = one_of("scheme", scheme, get_args(Scheme))
    if refine is not None:
        named["refine"] = switch("refine", refine)
    if one_of("method", method, get_args(TestMethod)) == "analytic":
        changed = {name: value != TEST[name] for name, value in named.items()}
        warn_of_idle_options("method='analytic'", **changed)
    return named | {"method": "permutation" if named and method == "auto" else method}


def _neighbors(neighbors: object) -> int | float | None:
    if neighbors is None:
        return None
    if isinstance(neighbors, Integral):
        return whole_number("neighbors", neighbors, most=2**31)
    if isinstance(neighbors, Real) and 0 < float(neighbors) < 1:
        return float(neighbors)
    raise InputError(
        "neighbors must be an int, which is a count, or a float between 0 and 1, which is a "
        f"share of the rows; not {neighbors!r}"
    )
