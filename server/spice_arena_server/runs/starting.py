"""Starting a run, or coming back to one."""

from sqlalchemy import ColumnElement, func, insert, select, update

from spice_arena.errors import RefusedError
from spice_arena.messages import MAX_RUN_NAME, Run, RunRequest, Split
from spice_arena_server.competition.state import Team
from spice_arena_server.names import clean_name
from spice_arena_server.problems.catalogue import require_split
from spice_arena_server.runs import rules
from spice_arena_server.runs.records import RunRecord, find_runs, get_run
from spice_arena_server.runs.views import view
from spice_arena_server.service import Service, Transaction
from spice_arena_server.storage.schema import runs
from spice_arena_server.teams.tokens import authenticate


def start_run(service: Service, token: str, request: RunRequest) -> Run:
    """Start the run that ``request`` asks for, and give its first unanswered prefix."""
    with service.writing() as tx:
        run = enter(tx, authenticate(tx.competition, token), request)
    with service.reading(tx.now) as tx:
        return view(tx, run)


def run_name(text: str) -> str:
    return clean_name(text, "the run's name", MAX_RUN_NAME)


def enter(tx: Transaction, team: Team, request: RunRequest) -> RunRecord:
    """Make a run, or return to the open private run, or to a public one that is resumed."""
    problem, split = tx.competition.problem(request.problem), request.split
    require_split(problem, split)
    name = run_name(request.name)
    earlier = find_runs(tx, _bearing_on(tx, name), team_id=team.id, problem_id=problem.id)
    if again := _run_to_return_to(earlier, split, name, resume=request.resume):
        if again.state == "open" and again.name != name:
            rules.check_continue(tx.competition, team, again, tx.now)
        tx.sql.execute(update(runs).filter_by(id=again.id).values(name=name, entered_at=tx.now))
        return get_run(tx, again.id)

    rules.check_start(tx.competition, team, split, earlier, tx.now)
    if split == "public":
        if any(run.split == split and run.name == name for run in earlier):
            message = f"your team has a public run named {name!r} on problem {problem.id} already"
            raise RefusedError("name_taken", f"{message}; resume it, or choose another name")
        open_runs = select(func.count()).select_from(runs).filter_by(team_id=team.id, state="open")
        rules.check_open_runs(tx.sql.execute(open_runs).scalar_one())
    return insert_run(tx, team.id, problem.id, split, name)


def insert_run(
    tx: Transaction, team_id: int, problem_id: str, split: Split, name: str
) -> RunRecord:
    row = {"team_id": team_id, "problem_id": problem_id, "split": split, "name": name}
    opened = insert(runs).values(**row, state="open", started_at=tx.now, entered_at=tx.now)
    return get_run(tx, tx.sql.execute(opened.returning(runs.c.id)).scalar_one())


def _bearing_on(tx: Transaction, name: str) -> ColumnElement[bool]:
    """Pick the runs that the rules look at. A team may have thousands, and others are waiting."""
    settings, wanted = tx.competition.settings, (runs.c.split == "private") | (runs.c.name == name)
    if settings.daily_quota is None:
        return wanted
    return wanted | (runs.c.started_at >= rules.quota_day(settings, tx.now)[0])


def _run_to_return_to(
    earlier: list[RunRecord], split: Split, name: str, *, resume: bool
) -> RunRecord | None:
    if split == "public":
        return next((r for r in earlier if resume and (r.split, r.name) == (split, name)), None)
    attempt = rules.private_attempt(earlier)
    if attempt and (attempt.state == "open" or (resume and attempt.name == name)):
        return attempt
    return None
