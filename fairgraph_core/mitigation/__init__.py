"""Removing bias from a graph: EDITS and transport repair."""
