"""Reading a recipe. All of it is checked before anything is made."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from pydantic import ConfigDict

from spice_arena.errors import FormatError, SpiceError
from spice_arena.players import player_class
from spice_arena.text import decode, read_bytes
from spice_arena_server.competition.settings import Settings
from spice_arena_server.paths import shipped
from spice_arena_server.problems.making import parse_options
from spice_arena_server.problems.options import ProblemOptions, Strict


class _File(Strict):
    baselines: tuple[str, ...] = ("random", "trigram")
    settings: dict[str, object] = {}  # noqa: RUF012 (pydantic copies defaults)
    problem: list[dict[str, object]]


class _Offer(Strict):
    """The keys of a problem that are not options of its kind."""

    model_config = ConfigDict(extra="allow")

    kind: str
    practice: bool = False
    released: bool = True


@dataclass(frozen=True)
class Entry:
    options: ProblemOptions
    practice: bool
    released: bool


@dataclass(frozen=True)
class Recipe:
    """``folder`` is where the files that it names are looked for."""

    folder: Path
    settings: dict[str, object]
    baselines: tuple[str, ...]
    problems: list[Entry]


def shipped_recipe(name: str) -> Path:
    """Find a recipe that comes with the server."""
    known = {path.stem: path for path in sorted(shipped("fixtures").glob("*.toml"))}
    if name.removesuffix(".toml") not in known:
        raise FormatError(f"there is no recipe {name}; give a file, or one of {', '.join(known)}")
    return known[name.removesuffix(".toml")]


def find_recipe(name: str) -> Path:
    """Take ``name`` as a file if there is one, and otherwise as a shipped recipe."""
    return Path(name) if Path(name).is_file() else shipped_recipe(name)


def read_recipe(path: Path) -> Recipe:
    try:
        file = _File.parse(tomllib.loads(decode(read_bytes(path), path.name)), "a recipe")
        settings = {name.replace("-", "_"): value for name, value in file.settings.items()}
        Settings.model_validate({}).changed(settings)
        for player in file.baselines:
            player_class(player)
        problems = [_entry(table, number) for number, table in enumerate(file.problem, 1)]
    except (tomllib.TOMLDecodeError, SpiceError) as error:
        raise FormatError(f"{path.name}: {error}") from error
    ids = [entry.options.id.lower() for entry in problems]
    if repeated := next((each for each in ids if ids.count(each) > 1), None):
        raise FormatError(f"{path.name}: two problems have the id {repeated}")
    return Recipe(path.parent, settings, file.baselines, problems)


def _entry(table: dict[str, object], number: int) -> Entry:
    where = f"problem {table['id']}" if "id" in table else f"[[problem]] number {number}"
    offer = _Offer.parse(table, where)
    options = parse_options(offer.kind, offer.model_extra or {}, f"{where}: ")
    return Entry(options, offer.practice, offer.released)
