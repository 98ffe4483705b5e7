"""Which columns of a table determine another, and whether a dependence survives conditioning."""

from infosift._errors import InfosiftError, InfosiftWarning
from infosift._profile import Key, Profile, Rule, profile

__all__ = [
    "InfosiftError",
    "InfosiftWarning",
    "Key",
    "Profile",
    "Rule",
    "profile",
]
