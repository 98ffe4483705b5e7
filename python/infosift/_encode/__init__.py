"""Polars columns as the plain arrays that the core computes on."""
