"""The top-k search for the columns that determine a target."""

from infosift._search.discover import discover
from infosift._search.evaluate import evaluate
from infosift._search.explain import explain
from infosift._search.explanation import Explanation
from infosift._search.results import Dependency, Discovery

__all__ = ["Dependency", "Discovery", "Explanation", "discover", "evaluate", "explain"]
