"""A search's time limit: what is left of it, and the warnings when it is met."""

import math
import time
from dataclasses import replace

from infosift._base.options import real_number
from infosift._core import native
from infosift._core.requests import Query

# What the results cost per row and set, and per set, kept back from the time limit.
_ASSESS_SECONDS = 2e-9
_LIST_SECONDS = 3e-5


class Deadline:
    def __init__(self, time_limit: float | None) -> None:
        endless = time_limit is None or (isinstance(time_limit, float) and time_limit == math.inf)
        self._limit = None if endless else real_number("time_limit", time_limit)
        self._started = time.monotonic()
        self._search_ends = math.inf

    def restart(self) -> None:
        self._started = time.monotonic()

    def allot(self, query: Query, rows_each: float) -> Query:
        """Gives a query the time that is left. `rows_each` is the rows for each thread."""
        if self._limit is None:
            return query
        now = time.monotonic()
        left = self._limit - (now - self._started)
        seconds = max(left - query.k * (_ASSESS_SECONDS * rows_each + _LIST_SECONDS), left / 2)
        self._search_ends = now + seconds
        return replace(query, seconds=seconds)

    def doubt(self, query: Query, found: native.Found, *, hurried_alpha: bool) -> str | None:
        """What the limit cost a search that has just returned."""
        overran = query.width is None or time.monotonic() >= self._search_ends
        if not found.exact and self._limit is not None and overran:
            return (
                f"the search stopped at its time limit of {self._limit:g} s, so the list is the "
                f"best found and is proven only for sets of up to {found.proven_size} columns; "
                "raise time_limit, or set max_size"
            )
        if hurried_alpha:
            return (
                f"the choice of alpha stopped at its share of the time limit of {self._limit:g} s, "
                f"so another run may not choose {query.alpha:g}; raise time_limit, or set alpha"
            )
        return None
