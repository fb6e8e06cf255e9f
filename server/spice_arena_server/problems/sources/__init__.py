"""Readers of the host's own sequences, one format a file."""
