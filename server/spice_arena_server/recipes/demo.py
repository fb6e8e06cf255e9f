"""The demo: a small competition, a team to play it, and tokens that last from run to run."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from spice_arena.errors import RefusedError
from spice_arena_server.problems.progress import Progress, silent
from spice_arena_server.recipes.creating import create_competition, play_baselines
from spice_arena_server.recipes.recipe import read_recipe, shipped_recipe
from spice_arena_server.service import Service
from spice_arena_server.teams.accounts import add_team, rotate_host_token, rotate_token
from spice_arena_server.teams.tokens import token_hash

TEAM = "Otters"
TOKENS_FILE = "demo-tokens.json"


class DemoTokens(BaseModel):
    """The database holds only hashes, so the demo alone keeps its tokens in a file."""

    team: str = ""
    host: str = ""


def set_up_demo(service: Service, folder: Path, progress: Progress = silent) -> DemoTokens:
    """Make whatever of the demo is missing, and keep all that is there."""
    file, competition = folder / TOKENS_FILE, service.current()
    if not file.exists() and (competition.problems or competition.teams):
        raise RefusedError(
            "conflict", f"{folder} holds a competition that is not the demo; choose another folder"
        )
    file.touch(mode=0o600)
    recipe = read_recipe(shipped_recipe("demo"))
    if competition.problems:
        play_baselines(service, recipe, progress)
    else:
        create_competition(service, recipe, progress)
    tokens = _working_tokens(service, _saved_tokens(file))
    file.write_text(tokens.model_dump_json(indent=1), encoding="utf-8")
    return tokens


def _saved_tokens(file: Path) -> DemoTokens:
    try:
        return DemoTokens.model_validate_json(file.read_bytes())
    except ValidationError:
        return DemoTokens()


def _working_tokens(service: Service, saved: DemoTokens) -> DemoTokens:
    competition = service.current()
    team, host = saved.team, saved.host
    if token_hash(team) not in competition.teams_by_token_hash:
        exists = any(other.name == TEAM for other in competition.teams.values())
        team = (rotate_token if exists else add_team)(service, TEAM).token
    if token_hash(host) != competition.host_token_hash:
        host = rotate_host_token(service)
    return DemoTokens(team=team, host=host)
