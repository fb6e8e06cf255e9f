"""``python -m spice_arena``, for where ``spice`` is not on the path."""

from spice_arena.cli import main

if __name__ == "__main__":
    main()
