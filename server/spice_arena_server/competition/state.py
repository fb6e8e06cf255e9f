"""The competition at one revision: everything the rules need to know, except the runs."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from spice_arena.archive import natural_order
from spice_arena.errors import RefusedError
from spice_arena.messages import Split
from spice_arena_server.competition.settings import Settings
from spice_arena_server.names import name_key
from spice_arena_server.storage import schema


@dataclass(frozen=True)
class Team:
    """A team, or a baseline: a built-in player on the board, which has no token."""

    id: int
    name: str
    name_key: str
    token_hash: str | None
    baseline: bool
    approved: bool
    suspended: bool
    extra_minutes: int


@dataclass(frozen=True)
class Stored:
    """A training or test set. A test set's digest covers its targets, so no team may see it."""

    size: int
    sha256: str


@dataclass(frozen=True)
class Problem:
    id: str
    title: str
    description: str
    alphabet_size: int
    released: bool
    practice: bool
    labels_hidden: bool
    train: Stored | None
    test_sets: dict[Split, Stored]


@dataclass(frozen=True)
class Competition:
    revision: int
    settings: Settings
    revealed_at: datetime | None
    host_token_hash: str | None
    join_code: str | None
    teams: dict[int, Team]
    teams_by_token_hash: dict[str, Team]
    problems: dict[str, Problem]

    @property
    def released(self) -> list[Problem]:
        return [problem for problem in self.problems.values() if problem.released]

    def problem(self, problem_id: str, *, for_host: bool = False) -> Problem:
        """Find a problem. To anyone but the host, one that is not released does not exist."""
        problem = self.problems.get(problem_id)
        if problem is not None and (problem.released or for_host):
            return problem
        known = [other.id for other in self.problems.values() if other.released or for_host]
        hint = f"the problems are {', '.join(known)}" if known else "there are none yet"
        raise RefusedError("not_found", f"there is no problem {problem_id[:60]!r}; {hint}")

    def team_named(self, name: str) -> Team:
        """Find a team, not a baseline, by its name in any letter case."""
        key = name_key(name)
        for team in self.teams.values():
            if team.name_key == key and not team.baseline:
                return team
        raise RefusedError("not_found", f"there is no team named {name[:120]!r}")


def load(connection: Connection) -> Competition:
    """Read the competition as the transaction of ``connection`` sees it."""
    row = connection.execute(select(schema.competition)).one()
    team_rows = connection.execute(select(schema.teams).order_by(schema.teams.c.id))
    teams = {team.id: Team(*team) for team in team_rows}
    return Competition(
        revision=row.revision,
        settings=Settings.model_validate(row.settings),
        revealed_at=row.revealed_at,
        host_token_hash=row.host_token_hash,
        join_code=row.join_code,
        teams=teams,
        teams_by_token_hash={team.token_hash: team for team in teams.values() if team.token_hash},
        problems=_problems(connection),
    )


def _problems(connection: Connection) -> dict[str, Problem]:
    train, test, problem = schema.training_sets.c, schema.test_sets.c, schema.problems.c
    trains = {
        row.problem_id: Stored(row.size, row.sha256)
        for row in connection.execute(select(train.problem_id, train.size, train.sha256))
    }
    tests: dict[str, dict[Split, Stored]] = {}
    public_first = select(test.problem_id, test.split, test.size, test.sha256).order_by(
        test.split.desc()
    )
    for row in connection.execute(public_first):
        tests.setdefault(row.problem_id, {})[row.split] = Stored(row.size, row.sha256)
    light = [column for column in problem if column.name not in ("labels", "origin")]
    rows = sorted(connection.execute(select(*light)), key=lambda row: natural_order(row.id))
    return {
        row.id: Problem(
            id=row.id,
            title=row.title,
            description=row.description,
            alphabet_size=row.alphabet_size,
            released=row.released,
            practice="private" not in tests[row.id] if row.practice is None else row.practice,
            labels_hidden=row.labels_hidden,
            train=trains.get(row.id),
            test_sets=tests[row.id],
        )
        for row in rows
    }
