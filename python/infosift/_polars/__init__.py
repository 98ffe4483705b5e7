"""Importing this registers the `sift` namespace with Polars."""

from infosift._polars.aggregations import SiftExpr
from infosift._polars.frames import Sift

__all__ = ["Sift", "SiftExpr"]
