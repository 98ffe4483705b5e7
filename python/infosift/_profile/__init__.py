"""The minimal approximate dependencies of every column of a table."""

from infosift._profile.find import profile

__all__ = ["profile"]
