"""The competition as a whole: its settings, its state, and what the host does to it."""
