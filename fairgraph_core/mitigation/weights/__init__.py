"""Sample weights: a factor on each training node's loss. No value or edge is changed."""
