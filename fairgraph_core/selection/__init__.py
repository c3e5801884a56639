"""Choosing among methods and settings: the search for a policy, tuning and the ablation."""
