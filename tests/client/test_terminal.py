import io
import json
import sys
from datetime import UTC, datetime

import pytest
import typer

from spice_arena import SpiceError
from spice_arena.terminal import note, print_json, print_table, progress, run, say


def test_users_text_stays_text(capsys):
    note("[red]a[/red] :smile: \x1b[2J\r\u202e" + "x" * 300)
    assert capsys.readouterr().err == r"[red]a[/red] :smile: \x1b[2J\r\u202e" + "x" * 300 + "\n"


def test_a_table_has_one_aligned_line_per_row(capsys):
    print_table(["team", "total"], [["a\nb", 10.5], ["水獺", 9], ["c", None]])
    lines = ["team  total", "----  -----", r"a\nb   10.5", "水獺      9", "c"]
    assert capsys.readouterr().out.splitlines() == lines


def test_a_console_without_unicode_gets_escapes_and_valid_json(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    say("é 水")
    print_json({"team": "🦦\x7f", "at": datetime(2027, 1, 2, tzinfo=UTC)})
    line, rest = console.buffer.getvalue().decode("cp1252").split("\n", 1)
    assert line.strip() == r"é \u6c34"
    assert json.loads(rest) == {"team": "🦦\x7f", "at": "2027-01-02T00:00:00Z"}


def test_a_log_gets_no_bar(capsys):
    with progress("Work", 3) as advance:
        advance(3)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("error", "code", "said"),
    [
        (SpiceError("it is shut"), 1, "Error: it is shut\n"),
        (PermissionError(13, "Permission denied", "out"), 1, "Error: out: Permission denied\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_failure_is_one_line_and_an_exit_status(error, code, said, capsys, monkeypatch):
    app = typer.Typer()

    @app.command()
    def fail():
        raise error

    monkeypatch.setattr(sys, "argv", ["command"])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    with pytest.raises(SystemExit) as stopped:
        run(app)
    assert (stopped.value.code, *capsys.readouterr()) == (code, "", said)
