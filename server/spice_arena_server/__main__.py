"""`python -m spice_arena_server` is `spice-server`."""

from spice_arena_server.cli import main

if __name__ == "__main__":
    main()
