"""Host the SPiCe sequence prediction challenge."""
