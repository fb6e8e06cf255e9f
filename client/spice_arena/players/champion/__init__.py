"""The champion: counts, neighbours and LSTMs, weighed by a small network. Start at player.py."""

from spice_arena.players.champion.player import Champion

__all__ = ["Champion"]
