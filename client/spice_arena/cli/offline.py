"""``spice predict`` and ``spice score``, which need no server."""

from pathlib import Path
from typing import Annotated

import typer

from spice_arena.cli.options import Model, Params, running_a_model
from spice_arena.terminal import JsonFlag, print_json, say


def predict(
    train: Annotated[Path, typer.Argument(help="A training file.")],
    prefixes: Annotated[Path, typer.Argument(help="A prefix file.")],
    model: Model,
    params: Params = None,
    as_json: JsonFlag = False,
) -> None:
    """Offline: train a model, and print its ranking for each prefix."""
    from spice_arena import offline
    from spice_arena.formats import write_rankings
    from spice_arena.models import parse_params
    from spice_arena.models.recipe import Recipe

    files = offline.load_sequences(train), offline.load_sequences(prefixes)
    with running_a_model():
        rankings = offline.predict(Recipe(model, parse_params(params or [])), *files)
    if as_json:
        print_json(rankings)
    else:
        say(write_rankings(rankings).removesuffix("\n"))


def score(
    rankings: Annotated[Path, typer.Argument(help="A rankings file, as predict prints.")],
    targets: Annotated[Path, typer.Argument(help="A target file.")],
    as_json: JsonFlag = False,
) -> None:
    """Offline: print the NDCG@5 of a rankings file."""
    from spice_arena.offline import score_files

    result = score_files(rankings, targets)
    if as_json:
        print_json(result)
    else:
        say(f"{result.score:.14f}")
