"""Models that can be sampled from, and that know the true distribution of the next symbol."""
