"""The top-k search for the columns that determine a target."""

from infosift._search.associations import associations
from infosift._search.discover import discover
from infosift._search.evaluate import evaluate
from infosift._search.explain import explain

__all__ = ["associations", "discover", "evaluate", "explain"]
