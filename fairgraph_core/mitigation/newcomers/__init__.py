"""Repairing people who arrive after a graph was debiased: their values, their edges, and drift."""
