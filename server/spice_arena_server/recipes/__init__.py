"""Whole competitions from short TOML files, the demo among them."""
