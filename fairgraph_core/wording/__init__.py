"""The sentences that results carry. Each takes plain facts, so computation holds no prose."""
