from collections.abc import Callable
from typing import Self, final

from infosift._profile.request import Request, Share

@final
class Runner:
    def __new__(cls, threads: int, on_progress: Callable[[int], None] | None = None) -> Self: ...
    @property
    def threads(self) -> int: ...

def profile(runner: Runner, request: Request, share: tuple[int, int]) -> Share: ...
