"""The starter script, pointed at one server."""

import json
from importlib.resources import files


def starter_for(address: str) -> str:
    source = (files("spice_arena_server.handout") / "starter.py").read_text(encoding="utf-8")
    return source.replace('"http://localhost:8000"', json.dumps(address), 1)
