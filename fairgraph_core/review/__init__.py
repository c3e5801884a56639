"""Saved runs, decisions and the report."""
