"""Delimited text, and the cells of any grid of text."""
