"""Training GNNs on graphs before and after debiasing, and scoring their fairness."""
