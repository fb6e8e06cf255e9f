"""Standings: boards, intervals, comparisons and marks."""
