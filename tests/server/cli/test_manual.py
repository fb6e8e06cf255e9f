import re
import shlex
import shutil
from pathlib import Path

from spice_arena_server.competition.audit import Act

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs" / "competition.md").read_text("utf-8")


def test_the_manual_lists_every_setting_with_its_default_and_no_other(command):
    section = MANUAL.partition("\n## Settings\n")[2].partition("\n#")[0]
    documented = re.findall(r"^\| `(\w+)` \| `(.*?)` \|", section, re.M)
    rows = command("settings", "show").out.splitlines()[2:]
    assert documented == [tuple(re.split(" {2,}", row)[:2]) for row in rows]


def test_the_manual_names_every_act_of_the_audit_log():
    assert [act for act in Act if f"`{act}`" not in MANUAL] == []


def test_the_manuals_examples_run_in_order(command, service):
    shutil.copytree(ROOT / "fixtures" / "samples", "fixtures/samples")
    for line in re.findall(r"^spice-server (.*)", MANUAL, re.M):
        command(*shlex.split(line))
    assert service.current().revealed_at
    assert len(Path("marks.csv").read_text("utf-8").splitlines()) == 7
