"""Giving each column its role and its type."""
