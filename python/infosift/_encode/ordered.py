"""Marks the categories that have an order."""

import polars as pl


class OrderedCategories(pl.Series):
    """An Enum made of pandas' ordered categories, for which Polars has no type of its own."""
