"""The `.fairgraph` file, and the store of kept runs."""
