"""From plain arrays of scores, labels and groups to figures, intervals and verdicts."""
