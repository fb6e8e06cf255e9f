"""The files under /data, named as in 2016."""

import gzip
from typing import Annotated

from fastapi import APIRouter, Header, Response

from spice_arena.formats import prefix_line, write_sequences, write_targets
from spice_arena.messages import Split
from spice_arena_server.competition.state import Problem
from spice_arena_server.competition.visibility import require_answers
from spice_arena_server.problems.catalogue import gzipped_train, load_test_set, served_set
from spice_arena_server.service import Transaction
from spice_arena_server.teams.tokens import authenticate, viewer_of
from spice_arena_server.web.context import DownloadToken, TheService


class TextFile(Response):
    media_type = "text/plain"


router = APIRouter(prefix="/data", default_response_class=TextFile)


@router.get("/{problem_id}.spice.train")
def training_file(
    service: TheService,
    token: DownloadToken,
    problem_id: str,
    accept_encoding: Annotated[str, Header()] = "",
    if_none_match: Annotated[str, Header()] = "",
) -> Response:
    """The training sequences, gzipped if the client takes that."""
    with service.reading() as tx:
        problem = _problem(tx, token, problem_id)
        tag = f'W/"{problem.train.sha256 if problem.train else None}"'
        headers = {"ETag": tag, "Vary": "Accept-Encoding", "Cache-Control": "private, no-cache"}
        if problem.train and tag in if_none_match:
            return Response(status_code=304, headers=headers)
        gzipped = gzipped_train(tx, problem)
    if "gzip" in accept_encoding:
        return _file(gzipped, f"{problem.id}.spice.train", headers | {"Content-Encoding": "gzip"})
    return _file(gzip.decompress(gzipped), f"{problem.id}.spice.train", headers)


@router.get("/{problem_id}.spice.{split}.test")
def first_prefix(
    service: TheService, token: DownloadToken, problem_id: str, split: Split
) -> Response:
    """The first prefix of a test set, with which a 2016 script starts."""
    with service.reading() as tx:
        problem = _problem(tx, token, problem_id)
        line = prefix_line(served_set(tx, problem, split).prefix(1))
    return _file(f"{line}\n".encode(), f"{problem.id}.spice.{split}.test")


@router.get("/{problem_id}.spice.prefix.{split}")
def prefix_file(
    service: TheService, token: DownloadToken, problem_id: str, split: Split
) -> Response:
    """Every prefix of a test set, after the reveal. They were served from the last to the first."""
    with service.reading() as tx:
        problem = _problem(tx, token, problem_id, secret=True)
        prefixes = load_test_set(tx, problem, split).prefixes
    return _file(write_sequences(prefixes), f"{problem.id}.spice.prefix.{split}")


@router.get("/{problem_id}.spice.target.{split}")
def target_file(
    service: TheService, token: DownloadToken, problem_id: str, split: Split
) -> Response:
    """The targets of a test set, after the reveal."""
    with service.reading() as tx:
        problem = _problem(tx, token, problem_id, secret=True)
        targets = load_test_set(tx, problem, split).targets
    return _file(write_targets(targets), f"{problem.id}.spice.target.{split}")


def _problem(tx: Transaction, token: str, problem_id: str, *, secret: bool = False) -> Problem:
    viewer = viewer_of(tx.competition, token)
    if not viewer.host:
        authenticate(tx.competition, token)
    if secret:
        require_answers(tx.competition, viewer)
    return tx.competition.problem(problem_id, for_host=viewer.host)


def _file(content: bytes, name: str, headers: dict[str, str] | None = None) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return TextFile(content, headers=disposition | (headers or {}))
