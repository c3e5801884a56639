"""Transport repair: moving values until the groups match, then greedy rewiring."""
