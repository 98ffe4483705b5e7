"""The classes of results. Each derives from `result.Result`."""
