"""Step two: turn Polars columns into the plain arrays that the core computes on."""
