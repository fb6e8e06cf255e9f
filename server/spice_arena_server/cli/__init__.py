"""The command `spice-server`. Each command imports its work when it runs, so --help is quick."""

import typer

from spice_arena import terminal
from spice_arena_server.cli import (
    access,
    audit,
    common,
    data,
    demo,
    problem,
    recipe,
    results,
    reveal,
    runs,
    serve,
    settings,
    team,
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def options(data: common.DataOption = None, url: common.UrlOption = None) -> None:
    """Host a SPiCe competition."""
    common.given_first = data, url


app.command()(demo.demo)
app.command()(recipe.create)
app.command()(serve.serve)
app.add_typer(problem.app, name="problem")
app.add_typer(team.app, name="team")
app.add_typer(access.join_code, name="join-code")
app.command()(access.host_token)
app.add_typer(settings.app, name="settings")
app.command()(runs.baseline)
app.add_typer(runs.app, name="runs")
app.command()(reveal.reveal)
app.add_typer(results.app, name="results")
app.command()(audit.audit)
app.command()(data.backup)
app.command()(data.restore)
app.command()(data.rescore)


def main() -> None:
    terminal.run(app)
