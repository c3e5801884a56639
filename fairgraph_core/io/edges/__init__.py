"""Linking the nodes: by an edge table, or by similarity."""
