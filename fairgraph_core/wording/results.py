"""What a debiasing method did, and why, in words."""

MADE_UP = (
    "The debiased graph is training data, not a record of these people: repaired values and added "
    "edges are made up, and they depend on each person's group. Using the group in this way is "
    "restricted by law in some fields."
)
