"""Thin adapters from HTTP to the features."""
