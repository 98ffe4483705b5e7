"""Checks of options and names, optional libraries, and the guard on files that are written."""
