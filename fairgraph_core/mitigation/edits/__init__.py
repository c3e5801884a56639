"""EDITS: attribute weights and a soft adjacency, learnt against Wasserstein critics."""
