"""Measuring attribute bias and structural bias."""
