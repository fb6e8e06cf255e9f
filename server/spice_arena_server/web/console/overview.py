"""The console's first page, the audit log and the backup."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from spice_arena_server.competition.audit import audit_log
from spice_arena_server.competition.visibility import frozen_at
from spice_arena_server.storage.backup import backup
from spice_arena_server.teams.joining import waiting
from spice_arena_server.web.console.common import console_router, paged
from spice_arena_server.web.console.jobs import unfinished_jobs
from spice_arena_server.web.console.progress import progress_of
from spice_arena_server.web.pages.routing import HostPage

router = console_router()


@router.get("")
def overview(page: HostPage) -> Response:
    with page.service.reading() as tx:
        return page.render(
            "console/overview.html",
            progress=progress_of(tx),
            frozen=frozen_at(tx.competition, tx.now),
            waiting=waiting(tx.competition),
            jobs=unfinished_jobs(tx),
        )


@router.get("/audit")
def audit(page: HostPage, number: int = 1) -> Response:
    with page.service.reading() as tx:
        return page.render("console/audit.html", entries=paged(audit_log(tx.sql), number))


@router.get("/backup")
def download_backup(page: HostPage) -> Response:
    # If the download is cut short, the folder goes when this object does.
    folder = TemporaryDirectory(prefix="spice-backup-", ignore_cleanup_errors=True)
    file = Path(folder.name, f"spice-backup-{page.service.clock():%Y-%m-%d}.db")
    backup(page.service.database, file)
    return FileResponse(file, filename=file.name, background=BackgroundTask(folder.cleanup))
