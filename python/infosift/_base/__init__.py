"""Checks of options and names, and optional libraries."""
