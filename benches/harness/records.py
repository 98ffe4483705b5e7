"""Keeps each finished run on disk, so that a slow experiment can be stopped and resumed."""

import json
from collections.abc import Callable
from typing import Any

from harness.results import OUT


class Records:
    def __init__(self, name: str, *, resume: bool) -> None:
        OUT.mkdir(exist_ok=True)
        self._path = OUT / f"{name}.jsonl"
        if not resume or not self._path.exists():
            self._path.write_text("")
        self._known = dict(map(json.loads, self._path.read_text().splitlines()))

    def get(self, key: str, compute: Callable[..., Any], *arguments: Any) -> Any:
        if key not in self._known:
            self._known[key] = compute(*arguments)
            with self._path.open("a") as file:
                print(json.dumps([key, self._known[key]]), file=file)
        return self._known[key]
