"""The rules, how to get started, the API reference, and the files that those pages hand out."""

from typing import Any

import numpy as np
from fastapi import Response

from spice_arena.errors import RefusedError
from spice_arena.messages import STATUS
from spice_arena.metric import DISCOUNTS, Scorer
from spice_arena.sequences import Targets
from spice_arena_server.handout.script import starter_for
from spice_arena_server.handout.wheel import client_wheel, wheel_name
from spice_arena_server.web.pages.routing import ThePage, page_router

# The worked example: how likely each of six symbols is to come next, and one ranking.
_CHANCES = [0.05, 0.2, 0.0, 0.5, 0.1, 0.15]
_RANKING = [1, 3, 2, 5, 0]

router = page_router()


@router.get("/rules")
def rules_page(page: ThePage) -> Response:
    best = sorted(range(len(_CHANCES)), key=lambda symbol: -_CHANCES[symbol])[: len(_RANKING)]
    return page.render(
        "rules.html",
        chances=_CHANCES,
        weights=DISCOUNTS.tolist(),
        ranking=_RANKING,
        best=best,
        gain=lambda ranking: float(DISCOUNTS @ np.take(_CHANCES, ranking)),
        result=Scorer(Targets.dense(np.array([[*_CHANCES, 0.0]]))).score([_RANKING]),
    )


@router.get("/start")
def start_page(page: ThePage) -> Response:
    playable = [p for p in page.competition.released if p.train and "public" in p.test_sets]
    return page.render(
        "start.html",
        server=page.address.url,
        # This leaves only the letters and digits that were hashed, so it is safe in a shell.
        token="".join(page.token.split()).lower() if page.viewer.team else "YOUR_TOKEN",
        problem=playable[0].id if playable else "PROBLEM",
        wheel=f"{page.address.url}/client/{wheel_name()}",
    )


@router.get("/client/{name}")
def wheel_file(name: str) -> Response:
    if name != wheel_name():
        raise RefusedError("not_found", f"this server's client is {wheel_name()}")
    return Response(client_wheel(), media_type="application/zip")


@router.get("/starter.py")
def starter_file(page: ThePage) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="starter.py"'}
    return Response(starter_for(page.address.url), headers=headers, media_type="text/x-python")


@router.get("/docs")
def api_reference(page: ThePage) -> Response:
    return page.render("docs.html", api=page.request.app.openapi(), kind=_kind, statuses=STATUS)


def _kind(schema: dict[str, Any]) -> list[tuple[str, bool]]:
    """Put a JSON schema into words, each with whether it names a message."""
    if "$ref" in schema:
        return [(schema["$ref"].rpartition("/")[2], True)]
    if "anyOf" in schema:
        return [word for each in schema["anyOf"] for word in [("or", False), *_kind(each)]][1:]
    if "enum" in schema:
        return [(" or ".join(f'"{value}"' for value in schema["enum"]), False)]
    if "items" in schema:
        return [("list of", False), *_kind(schema["items"])]
    if isinstance(schema.get("additionalProperties"), dict):
        return [("map to", False), *_kind(schema["additionalProperties"])]
    return [(schema.get("format") or schema.get("type", "any"), False)]
