from collections.abc import Callable
from typing import Self, final

@final
class Runner:
    def __new__(cls, threads: int, on_progress: Callable[[int], None] | None = None) -> Self: ...
    @property
    def threads(self) -> int: ...
