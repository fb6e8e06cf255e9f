"""The OpenAPI description, with the step routes that FastAPI does not see."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from spice_arena.messages import Answer, ErrorReply, Step
from spice_arena_server.web.submit_php import PARAMETERS


def _json(name: str) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}}


# Given to FastAPI for every route, in place of its own shape of validation errors.
REFUSALS: dict[int | str, dict[str, Any]] = {
    "default": {"description": "A refusal.", **_json("ErrorReply")}
}


def describe_api(app: FastAPI) -> dict[str, Any]:
    description = get_openapi(title=app.title, version=app.version, routes=app.routes)
    schemas = description["components"]["schemas"]
    for model in (Answer, Step, ErrorReply):
        schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
        schemas |= schema.pop("$defs", {}) | {model.__name__: schema}
    description["paths"]["/api/v1/runs/{run_id}/rankings"] = {"post": _STEP}
    description["paths"]["/submit.php"] = {"get": _SUBMIT_PHP}
    return description


_STEP = {
    "summary": "Step",
    "operationId": "step",
    "description": (
        "Answer the prefix at a position, and get the next one. Sending the same answer again gets "
        "the same reply. The WebSocket at /api/v1/runs/{run_id}/play takes the same two messages."
    ),
    "security": [{"HTTPBearer": []}],
    "parameters": [
        {"name": "run_id", "in": "path", "required": True, "schema": {"type": "integer"}}
    ],
    "requestBody": {"required": True, **_json("Answer")},
    "responses": {"200": {"description": "The ranking is stored.", **_json("Step")}, **REFUSALS},
}

_SUBMIT_PHP = {
    "summary": "Step, as in 2016",
    "operationId": "submit_php",
    "description": "The protocol of the 2016 server. The parameter user is the team's token.",
    "parameters": [
        {"name": name, "in": "query", "required": True, "schema": {"type": "string"}}
        for name in PARAMETERS
    ],
    "responses": {
        "200": {
            "description": "The next prefix, or a line that starts with [Success] or [Error].",
            "content": {"text/plain": {"schema": {"type": "string"}}},
        }
    },
}
