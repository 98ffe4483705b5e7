"""Imports the optional libraries, when a feature first needs one."""

import importlib
from types import ModuleType

from infosift._exceptions import InfosiftError


class MissingExtraError(InfosiftError, ImportError):
    """An optional library is not installed. The message says how to install it."""


def require(module: str, *, extra: str) -> ModuleType:
    """The module, or an error that names the extra of infosift that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name or module}, which is not installed. Install infosift's "
            f"{extra!r} extra: `pip install '.[{extra}]'` in a checkout of infosift, or "
            f"`pip install 'infosift[{extra}] @ git+URL'` with the URL of its repository"
        ) from error
