"""From `data` and its options to the columns that the core takes."""
