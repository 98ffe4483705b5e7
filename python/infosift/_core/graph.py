"""What the core is asked for a graph, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from infosift._core.requests import Kind


@dataclass(frozen=True)
class GraphRequest:
    # None asks for the search by score.
    pc_level: float | None
    tiers: Sequence[Sequence[str]]
    forbidden: Sequence[tuple[str, str]]
    required: Sequence[tuple[str, str]]
    seconds: float | None
    seed: int


class LearnedGraph(TypedDict):
    kinds: list[tuple[str, Kind]]
    edges: list[tuple[str, str, bool, float | None]]
    set_aside: list[tuple[str, str]]
    interchangeable: list[list[str]]
    pooled: list[str]
    repeated_share: float | None
    serial: list[str]
    complete: bool
