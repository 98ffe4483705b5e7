"""The one way into the compiled core, with its threads, progress and Dask."""

from infosift import _native as native

__all__ = ["native"]
