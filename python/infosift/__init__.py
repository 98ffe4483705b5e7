"""Which columns of a table determine another, and whether a dependence survives conditioning."""

from infosift import _polars as _polars
from infosift import causal
from infosift._errors import InfosiftError, InfosiftWarning
from infosift._mixed import Blanket, CITestResult, ci_test, cmi, entropy, markov_blanket
from infosift._profile import Key, Profile, Rule, profile
from infosift._read import read_table
from infosift._search import Dependency, Discovery, Explanation, discover, evaluate, explain

__all__ = [
    "Blanket",
    "CITestResult",
    "Dependency",
    "Discovery",
    "Explanation",
    "InfosiftError",
    "InfosiftWarning",
    "Key",
    "Profile",
    "Rule",
    "causal",
    "ci_test",
    "cmi",
    "discover",
    "entropy",
    "evaluate",
    "explain",
    "markov_blanket",
    "profile",
    "read_table",
]
