"""Tuning and ablation, which both debias and train."""
