"""Graphs in and out: readers, column roles, datasets, the generator and export."""
