"""`spice-server reveal`."""

from spice_arena.terminal import note, say
from spice_arena_server.cli.common import DataOption, UrlOption, YesFlag, confirm, opened


def reveal(yes: YesFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """End play, and open private scores and targets to everyone. This cannot be undone."""
    from spice_arena_server.runs import revealing

    with opened(data, url, create=False) as service:
        with service.reading() as tx:
            competition, unfinished = tx.competition, revealing.unfinished_private_runs(tx)
        if competition.revealed_at:
            say(f"Revealed already, at {competition.settings.show(competition.revealed_at)}.")
            return
        for run in unfinished:
            note(
                f"Unfinished private run, to score 0: {competition.teams[run.team_id].name} "
                f"on problem {run.problem_id}, {run.answered:,} of {run.total:,} answered"
            )
        confirm("End play and reveal the private results? This cannot be undone.", yes)
        revealing.reveal(service)
    say("Revealed. Play has ended, and private scores and targets are open.")
