"""The fitted model: its inputs, its network and its decision rule, and how it is trained."""
