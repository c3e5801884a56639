"""Plumbing that knows nothing of fairness: settings, progress, threads, kernels and files."""
