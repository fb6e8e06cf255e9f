"""Adding a generated or built problem to a competition."""

from collections.abc import Mapping
from functools import partial

from sqlalchemy import select

from spice_arena.errors import RefusedError
from spice_arena_server.problems.building import build
from spice_arena_server.problems.draft import Draft
from spice_arena_server.problems.generating import generate
from spice_arena_server.problems.options import GENERATORS, BuildOptions, ProblemOptions
from spice_arena_server.problems.progress import Progress, silent
from spice_arena_server.problems.sources.reading import Workshop
from spice_arena_server.problems.store import Saved, check_id, load_draft, save_problems
from spice_arena_server.service import Service
from spice_arena_server.storage import schema


def parse_options(kind: str, values: Mapping[str, object], where: str = "") -> ProblemOptions:
    """Check what a user asked of ``build`` or of a generator. Errors begin with ``where``."""
    if kind != "build" and kind not in GENERATORS:
        kinds = ", ".join(GENERATORS)
        raise RefusedError("invalid", f"{where}there is no kind {kind!r}; the kinds are {kinds}")
    options = GENERATORS.get(kind, BuildOptions).parse(values, where + kind)
    check_id(options.id)
    return options


def make(options: ProblemOptions, workshop: Workshop) -> Draft:
    if isinstance(options, BuildOptions):
        return build(options, workshop)
    return generate(options, workshop)


def add_problem(
    service: Service, options: ProblemOptions, progress: Progress = silent, *, replace: bool = False
) -> tuple[Draft, Saved]:
    """Make and store a problem. It takes the place of another only if asked to."""
    taken = options.id in service.current().problems
    if taken and not replace and options.origin() != origin_of(service, options.id):
        raise RefusedError(
            "conflict",
            f"there is already a problem {options.id}; choose another id, or give --replace",
        )
    draft = make(options, Workshop(find_problem=partial(_find, service), progress=progress))
    progress("Storing", 0, 1)
    [saved] = save_problems(service, [draft])
    progress("Storing", 1, 1)
    return draft, saved


def origin_of(service: Service, problem_id: str) -> dict[str, object]:
    """Read how a stored problem was made. It holds the seed, so it is for the host alone."""
    with service.reading() as tx:
        query = select(schema.problems.c.origin).filter_by(id=problem_id)
        origin: dict[str, object] = tx.sql.execute(query).scalar_one()
    return origin


def _find(service: Service, problem_id: str) -> Draft | None:
    return load_draft(service, problem_id) if problem_id in service.current().problems else None
