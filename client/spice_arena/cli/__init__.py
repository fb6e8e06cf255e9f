"""The ``spice`` command. Commands import what they need when they run, so that help is quick."""

import typer

from spice_arena.cli import account, bench, offline, play, reports
from spice_arena.cli.options import Server, Token
from spice_arena.terminal import run

app = typer.Typer(
    name="spice",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback()
def spice(server: Server = None, token: Token = None) -> None:
    """Play the SPiCe sequence prediction challenge.

    \b
    spice login http://host:8000
    spice play all --model trigram
    spice board
    """


app.command()(account.login)
app.command()(account.logout)
app.command()(reports.problems)
app.command()(reports.download)
app.command()(play.play)
app.command()(reports.runs)
app.command()(reports.board)
app.command()(offline.predict)
app.command()(offline.score)
app.command()(bench.bench)


def main() -> None:
    """Run ``spice``."""
    run(app)
