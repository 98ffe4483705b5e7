"""Writes repairs into a copy of the caller's table or file, and changes no other cell."""
