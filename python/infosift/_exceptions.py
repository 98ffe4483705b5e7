"""The errors and warnings that users see."""


class InfosiftError(Exception):
    """The base of every error that infosift raises.

    Examples:
        >>> import infosift
        >>> issubclass(infosift.InputError, infosift.InfosiftError)
        True
    """


class InputError(InfosiftError, ValueError):
    """The data or an option cannot be used. The message gives the cause and the remedy.

    Examples:
        >>> import infosift
        >>> try:
        ...     infosift.entropy({"size": [1, 2]}, "Size")
        ... except infosift.InputError as error:
        ...     print(error)
        columns: there is no column 'Size'. Did you mean 'size'?
    """


class TooFewRowsError(InputError):
    """A group of an aggregation then gives null, and a search of a graph goes on."""


class InfosiftWarning(UserWarning):
    """A result was returned, but there is a reason to doubt it.

    Examples:
        >>> import infosift
        >>> import warnings
        >>> with warnings.catch_warnings(action="ignore", category=infosift.InfosiftWarning):
        ...     found = infosift.discover({"a": [0, 1] * 3, "y": [0, 1] * 3}, "y")
    """
