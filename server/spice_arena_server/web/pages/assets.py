"""Stylesheets, scripts and the icon. A link names the file's content, so browsers keep it."""

import hashlib
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from spice_arena_server.web.pages.urls import Urls

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in _files():
        raise HTTPException(404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_files()[name], headers=headers, media_type=_TYPES[Path(name).suffix])


@cache
def asset_url(url: Urls, name: str) -> str:
    return url(f"/static/{name}", v=hashlib.sha256(_files()[name]).hexdigest()[:10])


@cache
def _files() -> dict[str, bytes]:
    found = Path(__file__).parents[1].glob("*/static/*")
    return {file.name: file.read_bytes() for file in found if file.suffix in _TYPES}
