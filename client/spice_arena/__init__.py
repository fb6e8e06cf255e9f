"""Play the SPiCe sequence prediction challenge."""
