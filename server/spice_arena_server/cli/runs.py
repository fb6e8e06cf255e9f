"""`spice-server runs …` and `spice-server baseline`."""

from enum import StrEnum
from typing import Annotated

import typer

from spice_arena.terminal import JsonFlag, note, print_json, print_table, say
from spice_arena_server.cli.common import DataOption, UrlOption, YesFlag, confirm, opened

app = typer.Typer(help="List and void runs.", no_args_is_help=True)

SplitChoice = StrEnum("SplitChoice", ["public", "private"])
StateChoice = StrEnum("StateChoice", ["open", "finished", "locked", "voided"])


@app.command("list")
def list_(
    team: Annotated[str, typer.Option(metavar="NAME")] = "",
    problem: Annotated[str, typer.Option(metavar="ID")] = "",
    split: SplitChoice | None = None,
    state: StateChoice | None = None,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """List runs, the latest first. Private scores are left out while they are secret."""
    from spice_arena_server.teams.listing import list_runs, matching_runs

    with opened(data, url, create=False) as service, service.reading() as tx:
        runs = list_runs(tx, matching_runs(tx, team, problem, split or "", state or ""))
    if json:
        print_json(runs)
        return
    rows = (
        (
            *(run.id, run.team, run.problem, run.split, run.name, run.state),
            f"{run.answered:,}/{run.total:,}",
            None if run.score is None else f"{run.score:.4f}",
            tx.competition.settings.show(run.started_at),
        )
        for run in runs
    )
    print_table(
        ("id", "team", "problem", "split", "name", "state", "answered", "score", "started"), rows
    )


@app.command()
def void(
    run_id: Annotated[int, typer.Argument(metavar="ID", help="From `runs list`.")],
    reason: Annotated[str, typer.Option(help="Kept in the audit log, and shown to the team.")],
    yes: YesFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Remove a run's score and give back the attempt. Its record stays."""
    from spice_arena_server.runs.records import get_run
    from spice_arena_server.runs.voiding import void_run, void_warning

    with opened(data, url, create=False) as service:
        with service.reading() as tx:
            run = get_run(tx, run_id)
        team = tx.competition.teams[run.team_id].name
        note(void_warning(run))
        confirm(f"Void the {run.split} run {run.name!r} of {team}? This cannot be undone.", yes)
        void_run(service, run.id, reason)
    say(f"Voided run {run.id} of {team}.")


def baseline(
    players: Annotated[list[str], typer.Argument(metavar="PLAYER…", help="Such as trigram.")],
    problem: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this problem. May be repeated.")
    ] = None,
    json: JsonFlag = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Put built-in players on the board, unranked. What they have played already is left alone."""
    from spice_arena.players import player_class
    from spice_arena.terminal import note, progress
    from spice_arena_server.runs.baselines import play_baseline

    for player in players:
        player_class(player)
    played = {}
    with opened(data, url, create=False) as service:
        total = len(problem or [p for p in service.current().problems.values() if p.train])
        for player in dict.fromkeys(players):
            note(f"Training and playing {player}…")
            with progress(player, total) as advance:
                ids = play_baseline(service, player, problem, on_problem=lambda _: advance())
            played[player] = ids
            if not json:
                say(f"{player} played {', '.join(ids) or 'nothing: no problem is new to it'}.")
    if json:
        print_json([{"player": player, "played": ids} for player, ids in played.items()])
