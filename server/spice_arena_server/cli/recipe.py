"""`spice-server create`."""

from typing import Annotated

import typer

from spice_arena.terminal import JsonFlag, note, print_json, say
from spice_arena_server.cli.bars import bars
from spice_arena_server.cli.common import DataOption, UrlOption, opened
from spice_arena_server.cli.problem import print_problems


def create(
    recipe: Annotated[str, typer.Argument(help="A TOML file, or lab, season or demo.")],
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Make a fresh competition from a recipe, with new answers every time."""
    from spice_arena_server.problems.listing import list_problems
    from spice_arena_server.recipes.creating import create_competition
    from spice_arena_server.recipes.recipe import find_recipe, read_recipe

    checked = read_recipe(find_recipe(recipe))
    with opened(data, url) as service, bars() as progress:
        drafts = create_competition(service, checked, progress)
        problems = list_problems(service)
    for draft in drafts:
        for remark in draft.notes:
            note(f"Problem {draft.id}: {remark}")
    if json:
        print_json(problems)
    else:
        print_problems(problems)
        say("Next, on the same database: `spice-server team add NAME`, and `spice-server serve`.")
