"""What crosses into the core for `select`, and back. Its bindings read these fields by name."""

from dataclasses import dataclass
from typing import TypedDict

from infosift._core.requests import Kind


@dataclass(frozen=True)
class SelectQuery:
    """As in the crate's `SelectOptions`."""

    target: str
    n: int | None
    max_size: int
    groups: str | None
    weights: str | None
    resamples: int
    seed: int
    seconds: float | None


class Selected(TypedDict):
    """As in the crate's `Selection`."""

    columns: list[str]
    # Names, gain, evidence, and whether it is proven.
    terms: list[tuple[list[str], float, float, bool]]
    stability: list[tuple[str, float]]
    resamples: int
    stand_ins: list[tuple[str, list[str]]]
    # Names, reason and explained share.
    suspects: list[tuple[list[str], str, float]]
    proven_size: int
    timed_out: bool
    rows: int
    scanned_rows: int | None
    merged_classes: int | None
    repeated_share: float | None
    kinds: list[tuple[str, Kind]]
    constant: list[str]
    id_like: list[str]
