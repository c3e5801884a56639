"""What a visitor has: a `Workspace` of graphs, each a `Study` with its runs, and their jobs."""
