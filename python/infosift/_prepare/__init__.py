"""From `data` and its options to columns, and from those to the table that the core takes."""
