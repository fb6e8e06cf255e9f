"""A move, which is one ranking sent by a team, and the finding of the run that it is for."""

from dataclasses import dataclass
from typing import NamedTuple

from spice_arena.errors import RefusedError
from spice_arena.messages import RunRequest
from spice_arena_server.competition.state import Problem, Team
from spice_arena_server.problems.catalogue import served_set
from spice_arena_server.runs.records import RunRecord, get_run, runs_named
from spice_arena_server.runs.starting import enter, run_name
from spice_arena_server.service import Transaction


class Submission(NamedTuple):
    """How the 2016 protocol names a run. It does not say which split."""

    problem: str
    name: str


@dataclass(slots=True)
class Move:
    token: str
    run: int | Submission
    position: int
    ranking: list[int]
    # The 2016 protocol sends the prefix back, length first. Its rankings are taken as they come.
    echo: str | None = None

    @property
    def starts_a_run(self) -> bool:
        return self.position == 1 and isinstance(self.run, Submission)


class UnknownFirstPrefixError(RefusedError):
    """A 2016 script began with a prefix that starts no test set. ``files`` hold those that do."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(
            "invalid",
            f"that is not the first prefix of a test set of problem {problem.id}, so your file "
            "may be damaged or from another problem",
        )
        self.files = [f"{problem.id}.spice.{split}.test" for split in problem.test_sets]


def run_of(tx: Transaction, team: Team, move: Move) -> RunRecord:
    """Find the run that ``move`` is for. A move that starts a run needs a writing transaction."""
    if not isinstance(move.run, Submission):
        return get_run(tx, move.run, team)
    problem, name = tx.competition.problem(move.run.problem), run_name(move.run.name)
    if move.starts_a_run:
        for split in problem.test_sets:
            if served_set(tx, problem, split).lines[0] == move.echo:
                request = RunRequest(problem=problem.id, split=split, name=name, resume=True)
                return enter(tx, team, request)
        raise UnknownFirstPrefixError(problem)

    def fits(run: RunRecord) -> bool:
        released = 1 <= move.position <= min(run.position, run.total)
        return released and served_set(tx, problem, run.split).lines[move.position - 1] == move.echo

    # A script often keeps its name when it goes from the public set to the private one.
    named = runs_named(tx, team, problem.id, name)
    if not named:
        message = f"your team has no submission named {name!r} on problem {problem.id}"
        raise RefusedError("not_found", f"{message}; one starts with the first prefix")
    return max(named, key=lambda run: (fits(run), run.entered_at, run.id))
