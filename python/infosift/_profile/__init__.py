"""The minimal approximate dependencies of every column of a table."""

from infosift._profile.find import profile
from infosift._profile.result import Key, Profile, Rule

__all__ = ["Key", "Profile", "Rule", "profile"]
