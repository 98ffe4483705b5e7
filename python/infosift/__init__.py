"""Which columns of a table determine another, and whether a dependence survives conditioning."""

from infosift._errors import InfosiftError, InfosiftWarning

__all__ = [
    "InfosiftError",
    "InfosiftWarning",
]
