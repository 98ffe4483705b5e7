"""The columns that a model of a target needs."""

from infosift._select.select import select

__all__ = ["select"]
