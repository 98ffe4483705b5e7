"""The errors and warnings that users see."""

import sys
import warnings
from types import FrameType


class InfosiftError(Exception):
    """The base of every error that infosift raises."""


class InputError(InfosiftError, ValueError):
    """The data or an option cannot be used. The message gives the cause and the remedy."""


class InfosiftWarning(UserWarning):
    """A result was returned, but there is a reason to doubt it."""


def warn(message: str) -> None:
    """Warn at the caller's own line, however deep in the package the doubt arose."""
    frame: FrameType | None = sys._getframe()
    depth = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("infosift."):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, InfosiftWarning, stacklevel=depth)
