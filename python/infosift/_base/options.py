"""Checks of the options that several functions share."""

import contextlib
import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np

from infosift._exceptions import InputError

Rng: TypeAlias = int | np.random.Generator

_SEEDS = 2**64


def whole_number(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} must be at most {most:,}, not {int(value):,}")
    return int(value)


def real_number(name: str, value: object, *, least: float = 0, most: float = math.inf) -> float:
    """A finite number in the closed range."""
    if isinstance(value, Real) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            if math.isfinite(value) and least <= float(value) <= most:
                return float(value)
    allowed = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
    raise InputError(f"{name} must be a finite number {allowed}, not {value!r}")


def seconds(time_limit: float | None) -> float | None:
    """None for no limit."""
    endless = time_limit is None or (isinstance(time_limit, float) and time_limit == math.inf)
    return None if endless else real_number("time_limit", time_limit)


def probability(name: str, value: object) -> float:
    """A number strictly between 0 and 1."""
    if isinstance(value, Real):
        with contextlib.suppress(OverflowError):
            if 0 < float(value) < 1:
                return float(value)
    raise InputError(f"{name} must be a number between 0 and 1, not {value!r}")


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def nats_per_unit(base: float | None) -> float:
    """What to divide nats by to get units of the given logarithm base."""
    if base is None:
        return 1.0
    if real_number("base", base) <= 1:
        raise InputError(f"base must be above 1 (2 gives bits, None gives nats), not {base!r}")
    return math.log(base)


def seed_of(rng: object) -> int:
    if isinstance(rng, np.random.Generator):
        return int(rng.integers(_SEEDS, dtype=np.uint64))
    if isinstance(rng, Integral) and not isinstance(rng, bool) and int(rng) >= 0:
        return int(rng) % _SEEDS
    raise InputError(f"rng must be a whole number of at least 0 or a NumPy Generator, not {rng!r}")
