"""The lesson on the two kinds of bias: its dials, figures, charts and words."""
