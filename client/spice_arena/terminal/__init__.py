"""What both commands share. Whatever a user or a server wrote is shown as text, never obeyed."""

from spice_arena.terminal.bars import progress
from spice_arena.terminal.command import JsonFlag, run
from spice_arena.terminal.output import confirm, note, plain, print_json, print_table, say

__all__ = [
    "JsonFlag",
    "confirm",
    "note",
    "plain",
    "print_json",
    "print_table",
    "progress",
    "run",
    "say",
]
