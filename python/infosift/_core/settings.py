"""The seed, and the warning of options that have no effect."""

from numbers import Integral
from typing import TypeAlias

import numpy as np

from infosift._exceptions import InputError, warn

Rng: TypeAlias = int | np.random.Generator

_SEEDS = 2**64


def warn_of_idle_options(setting: str, **are_given: bool) -> None:
    for option in filter(are_given.get, are_given):
        warn(f"{option} has no effect with {setting}; leave it out")


def seed_of(rng: object) -> int:
    if isinstance(rng, np.random.Generator):
        return int(rng.integers(_SEEDS, dtype=np.uint64))
    if isinstance(rng, Integral) and not isinstance(rng, bool) and int(rng) >= 0:
        return int(rng) % _SEEDS
    raise InputError(f"rng must be a whole number of at least 0 or a NumPy Generator, not {rng!r}")
