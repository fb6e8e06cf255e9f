"""Runs: the rules of play, and the one function that takes a step."""
