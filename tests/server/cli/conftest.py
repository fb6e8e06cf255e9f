import io
import json
from dataclasses import dataclass

import pytest

from spice_arena_server.cli import main
from tests.support.servers import url_of


@dataclass
class Outcome:
    out: str
    err: str

    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(service, tmp_path, monkeypatch, capsys):
    """Runs `spice-server` in this process, which is quick, and checks its exit status."""
    monkeypatch.setenv("SPICE_DATABASE_URL", url_of(service))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed="", status=0):
        monkeypatch.setattr("sys.argv", ["spice-server", *map(str, arguments)])
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            main()
        outcome = Outcome(*capsys.readouterr())
        assert ended.value.code == status, outcome
        return outcome

    return run
