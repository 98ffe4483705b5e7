"""Which columns of a table determine another, and whether a dependence survives conditioning."""

from infosift import _polars as _polars
from infosift._errors import InfosiftError, InfosiftWarning
from infosift._profile import Key, Profile, Rule, profile
from infosift._read import read_table
from infosift._search import Dependency, Discovery, Explanation, discover, evaluate, explain

__all__ = [
    "Dependency",
    "Discovery",
    "Explanation",
    "InfosiftError",
    "InfosiftWarning",
    "Key",
    "Profile",
    "Rule",
    "discover",
    "evaluate",
    "explain",
    "profile",
    "read_table",
]
