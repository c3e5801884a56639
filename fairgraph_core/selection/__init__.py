"""Choosing among methods and settings: tuning and the ablation."""
