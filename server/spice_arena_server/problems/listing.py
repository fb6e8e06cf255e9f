"""The host's list of problems."""

from spice_arena.messages import ProblemInfo
from spice_arena_server.problems.catalogue import describe
from spice_arena_server.problems.making import origin_of
from spice_arena_server.service import Service


class ListedProblem(ProblemInfo):
    """A problem with what only the host knows, less the seed: lists get shown and pasted."""

    kind: str
    released: bool
    labels_hidden: bool


def list_problems(service: Service) -> list[ListedProblem]:
    return [
        ListedProblem(
            **describe(problem).model_dump(),
            kind=str(origin_of(service, problem.id).get("kind", "")),
            released=problem.released,
            labels_hidden=problem.labels_hidden,
        )
        for problem in service.current().problems.values()
    ]
