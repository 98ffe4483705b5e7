"""Which columns of a table determine another, and whether a dependence survives conditioning."""

from infosift._errors import InfosiftError, InfosiftWarning
from infosift._profile import Key, Profile, Rule, profile
from infosift._read import read_table
from infosift._search import Dependency, Discovery, discover, evaluate

__all__ = [
    "Dependency",
    "Discovery",
    "InfosiftError",
    "InfosiftWarning",
    "Key",
    "Profile",
    "Rule",
    "discover",
    "evaluate",
    "profile",
    "read_table",
]
