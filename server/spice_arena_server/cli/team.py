"""`spice-server team …`, but for the commands that hand out many tokens."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from spice_arena.errors import SpiceError
from spice_arena.terminal import JsonFlag, print_json, print_table, say
from spice_arena_server.cli import roster
from spice_arena_server.cli.common import DataOption, UrlOption, YesFlag, confirm, opened

app = typer.Typer(help="Make and manage teams.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The team's name, in any letter case.")]


@app.command()
def add(name: str, json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """Make a team, and print its token. The token is shown this once."""
    from spice_arena_server.teams.accounts import add_team

    with opened(data, url) as service:
        team = add_team(service, name)
    if json:
        print_json(asdict(team))
    else:
        say(f"The token of {team.name}, shown this once: {team.token}")


app.command("import")(roster.import_roster)
app.command()(roster.rotate)


@app.command("list")
def list_(json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """List the teams, with their students and how far they have got."""
    from spice_arena_server.teams.listing import list_teams

    with opened(data, url) as service, service.reading() as tx:
        teams = list_teams(tx)
    if json:
        print_json(teams)
    elif not teams:
        say("There are no teams yet. `team import`, `team add` and `join-code on` make some.")
    else:
        rows = (
            (
                team.name,
                team.runs,
                team.private_finished,
                ", ".join(team.remarks),
                "; ".join(student.name for student in team.students),
            )
            for team in teams
        )
        print_table(("team", "runs", "private done", "remarks", "students"), rows)


@app.command()
def approve(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME…")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every team that is waiting.")] = False,
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Let teams that joined by code start private runs."""
    from spice_arena_server.teams import joining

    if bool(names) == everyone:
        raise SpiceError("name the teams to approve, or give --all")
    with opened(data, url, create=False) as service:
        names = names or [team.name for team in joining.waiting(service.current())]
        approved = joining.approve(service, names)
    say(f"Approved {', '.join(approved)}." if approved else "No team was waiting for that.")


@app.command()
def rename(name: Name, new_name: str, data: DataOption = None, url: UrlOption = None) -> None:
    """Give a team another name. It keeps its token and its runs."""
    _change(name, data, url, new_name=new_name)
    say(f"{name} is now {new_name}.")


@app.command()
def suspend(name: Name, data: DataOption = None, url: UrlOption = None) -> None:
    """Stop a team's token from working, at once. The team keeps its runs."""
    _change(name, data, url, suspended=True)
    say(f"{name} is suspended; `team reinstate` undoes that.")


@app.command()
def reinstate(name: Name, data: DataOption = None, url: UrlOption = None) -> None:
    """End a team's suspension."""
    _change(name, data, url, suspended=False)
    say(f"{name} can play again.")


@app.command()
def extra_time(name: Name, minutes: int, data: DataOption = None, url: UrlOption = None) -> None:
    """Let one team play for some minutes past the closing time. 0 takes that back."""
    _change(name, data, url, extra_minutes=minutes)
    say(f"{name} has {minutes:,} minutes of extra time.")


@app.command()
def remove(
    name: Name, yes: YesFlag = False, data: DataOption = None, url: UrlOption = None
) -> None:
    """Take back a team that has no runs, with its students."""
    from spice_arena_server.teams.accounts import remove_team

    with opened(data, url, create=False) as service:
        name = service.current().team_named(name).name
        confirm(f"Remove {name} and its students?", yes)
        remove_team(service, name)
    say(f"Removed {name}.")


@app.command()
def drop(
    name: Name,
    student: Annotated[str, typer.Argument(help="The student's name, email or number.")],
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Take a student out of a team, and so out of the marks."""
    from spice_arena_server.teams.students import drop_student, member_called

    with opened(data, url, create=False) as service:
        with service.reading() as tx:
            member = member_called(tx, tx.competition.team_named(name), student)
        dropped = drop_student(service, member.id)
    say(f"Dropped {dropped}. They still know the team's token; `team rotate` replaces it.")


def _change(name: str, data: DataOption, url: UrlOption, **changes: Any) -> None:
    from spice_arena_server.teams.accounts import change_team

    with opened(data, url, create=False) as service:
        change_team(service, name, **changes)
