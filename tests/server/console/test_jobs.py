import shutil

import psutil
import pytest

from spice_arena.errors import RefusedError
from spice_arena_server.problems.exporting import export_problem
from spice_arena_server.problems.store import save_problems
from spice_arena_server.teams.tokens import new_seed
from spice_arena_server.web.console import jobs
from tests.support.pages import Document
from tests.support.problems import make_draft
from tests.support.servers import wait_until


def outcome(host, started):
    """Wait for the job that a form started, and give the text of its page."""

    def finished():
        page = host.read(started.headers["location"])
        return page.all("div", role="status") and page.text

    return wait_until(finished)


def upload(host, *paths):
    proof = host.read("/host/problems").all("input", name="csrf")[0]["value"]
    files = [("files", (f"../{path.name}", path.read_bytes())) for path in paths]
    return host.post("/host/problems/upload", data={"csrf": proof}, files=files)


def workers(pid):
    return [p for p in psutil.Process(pid).children() if p.status() != psutil.STATUS_ZOMBIE]


def test_an_upload_takes_archives_and_loose_files_and_names_what_it_cannot(
    service, new_competition, host, tmp_path
):
    source = new_competition()
    save_problems(source, [make_draft("zipped"), make_draft("loose")])
    for problem in ("zipped", "loose"):
        export_problem(source, problem, tmp_path / problem)
    shutil.make_archive(tmp_path / "all", "zip", tmp_path / "zipped")
    (tmp_path / "notes.zip").write_text("no archive")
    loose = [path for path in (tmp_path / "loose").rglob("*") if path.is_file()]
    said = outcome(host, upload(host, tmp_path / "all.zip", tmp_path / "notes.zip", *loose))
    assert [
        part for part in ("added zipped", "added loose", "notes.zip") if part not in said
    ] == [], said
    assert "spice-upload-" not in said
    assert service.current().problems == source.current().problems


def test_only_built_in_players_and_generators_can_be_run(service, draft, host):
    assert host.send_form("/host/baselines", player="cmd:echo").status_code == 422
    assert host.send_form("/host/problems/generate", kind="text", id="q").status_code == 422
    assert host.send_form("/host/problems/generate", kind="reactive", id="p").status_code == 409
    assert host.get(f"/host/jobs/{2**70}").status_code == 404


def test_two_server_processes_share_one_console(service, draft, start_process, browser, host_token):
    servers = start_process(), start_process()
    one, other = browser(servers[0], host_token), browser(servers[1])
    other.cookies = one.cookies

    checked = Document(one.send_form("/host/roster", pasted="A\nB").text)
    form = {field["name"]: field["value"] for field in checked.all("input")}
    assert "2 new teams" in other.post("/host/roster/import", data=form).text
    assert len(one.send_form("/host/tokens/csv", seed=form["seed"]).text.splitlines()) == 3

    started = one.send_form("/host/problems/generate", kind="reactive", id="q")
    [worker] = wait_until(lambda: workers(servers[0].process.pid))
    worker.suspend()
    again = other.send_form("/host/problems/generate", kind="reactive", id="q")
    assert again.headers["location"] == started.headers["location"]
    assert "Generating problem q" in other.read("/host").text
    other.send_form(started.headers["location"] + "/stop")
    wait_until(lambda: not worker.is_running())
    assert "Stopped" in outcome(one, started)
    assert list(service.current().problems) == ["p"]

    started = other.send_form("/host/baselines", player="trigram")
    assert "trigram is on the board for p" in outcome(one, started)

    one.send_form("/host/own-token", seed=new_seed())
    assert other.get("/host").status_code == 401


def test_jobs_of_a_kind_take_turns_and_a_lost_one_blocks_nothing(service, clock, draft, host):
    lost, _ = jobs.add_job(service, "On a server that was killed", "baseline", {})
    started = host.send_form("/host/baselines", player="trigram")
    clock.advance(seconds=40)
    assert "Waiting for an earlier job" in host.read(started.headers["location"]).text
    jobs.change_job(service, lost.id + 1)
    clock.advance(seconds=40)
    assert "on the board" in outcome(host, started)
    assert "The server stopped" in host.read(f"/host/jobs/{lost.id}").text


def test_a_worker_that_dies_is_reported(draft, host):
    before = set(workers(None))
    started = host.send_form("/host/problems/generate", kind="reactive", id="q")
    [worker] = wait_until(lambda: set(workers(None)) - before)
    wait_until(lambda: worker.cpu_times().user > 0.05)
    worker.kill()
    assert "ended early" in outcome(host, started)


def test_only_so_many_jobs_can_wait(service):
    for number in range(jobs.MAX_UNFINISHED):
        jobs.add_job(service, "", "generate", {"id": number})
    with pytest.raises(RefusedError, match="under way"):
        jobs.add_job(service, "", "lab", {})
