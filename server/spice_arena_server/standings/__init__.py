"""Boards, intervals and comparisons, computed from finished runs."""
