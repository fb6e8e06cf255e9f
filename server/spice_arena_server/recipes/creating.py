"""Making a fresh competition from a recipe."""

from spice_arena.errors import RefusedError, SpiceError
from spice_arena_server.competition.acts import change_problem, change_settings
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.making import make
from spice_arena_server.problems.progress import Progress, silent
from spice_arena_server.problems.sources.reading import Workshop
from spice_arena_server.problems.store import save_problems
from spice_arena_server.recipes.recipe import Recipe
from spice_arena_server.runs.baselines import play_baseline
from spice_arena_server.service import Service


def create_competition(
    service: Service, recipe: Recipe, progress: Progress = silent
) -> list[Draft]:
    """Fill a competition that has no problems yet. If one problem fails, none is stored."""
    competition = service.current()
    if competition.problems or competition.revealed_at:
        raise RefusedError(
            "conflict",
            f"{service.database} already holds a competition; make the new one elsewhere, "
            "for example with --data tomorrow",
        )
    competition.settings.changed(recipe.settings)
    drafts = make_problems(recipe, progress)
    progress("Storing", 0, 1)
    save_problems(service, drafts)
    for entry in recipe.problems:
        change_problem(service, entry.options.id, practice=entry.practice, released=entry.released)
    change_settings(service, **recipe.settings)
    play_baselines(service, recipe, progress)
    return drafts


def make_problems(recipe: Recipe, progress: Progress = silent) -> list[Draft]:
    """Make the problems in order, so that one may take an earlier one as its source."""
    drafts: dict[str, Draft] = {}
    for entry in recipe.problems:
        name = f"problem {entry.options.id}"
        workshop = Workshop(recipe.folder, drafts.get, _within(name.capitalize(), progress))
        try:
            drafts[entry.options.id] = make(entry.options, workshop)
        except SpiceError as error:
            raise SpiceError(f"{name}: {error}") from error
    return list(drafts.values())


def play_baselines(service: Service, recipe: Recipe, progress: Progress = silent) -> None:
    """Have the recipe's baselines play whichever of its problems they have not played yet."""
    stored = service.current().problems
    ids = [entry.options.id for entry in recipe.problems if entry.options.id in stored]
    games = [(player, problem_id) for player in recipe.baselines for problem_id in ids]
    for done, (player, problem_id) in enumerate(games):
        progress("Playing the baselines", done, len(games))
        play_baseline(service, player, [problem_id])


def _within(name: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{name}: {stage}", done, total)
