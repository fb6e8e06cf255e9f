"""Problems and baselines."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import File, Form, Response, UploadFile

from spice_arena.errors import RefusedError, SpiceError
from spice_arena.players import BUILT_IN
from spice_arena_server.competition.acts import change_problem
from spice_arena_server.problems.listing import list_problems
from spice_arena_server.problems.making import parse_options
from spice_arena_server.problems.options import GENERATORS
from spice_arena_server.web.console.common import Text, console_router, refused
from spice_arena_server.web.console.jobs import Job, get_job, stop_job, unfinished_jobs
from spice_arena_server.web.console.progress import progress_of
from spice_arena_server.web.console.runner import TheRunner, lifespan
from spice_arena_server.web.pages.page import Page
from spice_arena_server.web.pages.routing import HostPage

MAX_UPLOAD_BYTES = 256 * 2**20

Switch = Annotated[bool | None, Form()]

router = console_router(lifespan=lifespan)


@router.get("/problems")
def problems(page: HostPage) -> Response:
    return _problems(page)


@router.post("/problems/upload", max_body_size=MAX_UPLOAD_BYTES + 2**20)
def upload(
    page: HostPage, runner: TheRunner, files: Annotated[list[UploadFile], File()]
) -> Response:
    folder = TemporaryDirectory(prefix="spice-upload-", ignore_cleanup_errors=True)
    try:
        paths = _save(files, Path(folder.name))
        job = runner.start("Importing problems", "import", {"paths": paths}, folder.cleanup)
        return _to(page, job)
    except BaseException:
        folder.cleanup()
        raise


@router.post("/problems/generate")
def generate(page: HostPage, runner: TheRunner, kind: Text = "", id: Text = "") -> Response:
    id = id.strip()
    try:
        # The other kind of `parse_options`, build, reads files on the server.
        if kind not in GENERATORS:
            raise RefusedError("invalid", "choose a kind of problem")
        parse_options(kind, {"id": id})
        if id in page.competition.problems:
            raise RefusedError("conflict", f"there is already a problem {id}; choose another id")
    except SpiceError as error:
        return _problems(page, **refused(error))
    return _to(page, runner.start(f"Generating problem {id}", "generate", {"kind": kind, "id": id}))


@router.post("/problems/lab")
def lab(page: HostPage, runner: TheRunner) -> Response:
    return _to(page, runner.start("Making fresh problems", "lab", {}))


@router.post("/problems/change")
def change(
    page: HostPage,
    id: Text = "",
    released: Switch = None,
    practice: Switch = None,
    labels_hidden: Switch = None,
) -> Response:
    change_problem(
        page.service, id, released=released, practice=practice, labels_hidden=labels_hidden
    )
    return page.redirect("/host/problems", notice=f"Problem {id} is changed.")


@router.post("/baselines")
def baseline(page: HostPage, runner: TheRunner, player: Text = "") -> Response:
    if player not in BUILT_IN:
        raise RefusedError("invalid", f"choose a built-in player: {', '.join(BUILT_IN)}")
    return _to(page, runner.start(f"Playing the baseline {player}", "baseline", {"player": player}))


@router.get("/jobs/{job_id}")
def job(page: HostPage, job_id: int) -> Response:
    with page.service.reading() as tx:
        return page.render("console/job.html", job=get_job(tx, job_id))


@router.post("/jobs/{job_id}/stop")
def stop(page: HostPage, job_id: int) -> Response:
    stop_job(page.service, job_id)
    return page.redirect(f"/host/jobs/{job_id}")


def _problems(page: Page, status: int = 200, error: str = "") -> Response:
    with page.service.reading() as tx:
        baselines, jobs = progress_of(tx).baselines, unfinished_jobs(tx)
    taken = page.competition.problems
    return page.render(
        "console/problems.html",
        status,
        error=error,
        problems=list_problems(page.service),
        baselines=baselines,
        jobs=jobs,
        players=BUILT_IN,
        kinds=GENERATORS,
        free_id=next(str(n) for n in range(1, len(taken) + 2) if str(n) not in taken),
        limit=MAX_UPLOAD_BYTES,
    )


def _to(page: Page, job: Job) -> Response:
    return page.redirect(f"/host/jobs/{job.id}")


def _save(files: list[UploadFile], folder: Path) -> list[str]:
    """Write the uploads down, and list what to import: each archive, and the loose files as one."""
    paths = []
    for number, file in enumerate(files):
        name = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", file.filename or "")[-1])[-80:]
        name = name.strip(" .") or "upload"
        loose = re.search(r"\.spice\.(?!(zip|tgz|tar)\b)", name, re.I)
        path = folder / ("upload" if loose else "archives") / name
        if path.exists():
            path = path.parent / f"file {number + 1}" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        paths.append(str(folder / "upload" if loose else path))
    return list(dict.fromkeys(paths))
