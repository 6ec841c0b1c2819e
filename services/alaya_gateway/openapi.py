"""The operation table as an OpenAPI document."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel, Field
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from alaya import __version__
from alaya.operations import OPERATIONS


class Error(BaseModel):
    code: str
    message: str
    hint: str
    retry_after: int | None = Field(
        None, description="Seconds, as in `Retry-After`. With it, nothing was done."
    )


class Failure(BaseModel):
    error: Error


_FAILURES = {
    "400": "Bad input",
    "401": "No valid token",
    "403": "Not allowed",
    "404": "Unknown, or not visible",
    "409": "Refused by a rule",
    "413": "Too large",
    "421": "The server does not answer to that Host",
    "429": "Too fast, or too much is waiting",
    "503": "A part is down, or busy",
}
_HEADERS = {
    "Alaya-Workspace": "The workspace's name. By default the token's own, or `default`.",
    "Alaya-Session": "Names the conversation that overrides and deliveries belong to.",
    "Alaya-Role": "With `agent`, a person's token has only an agent's rights for this call.",
    "Alaya-Signature": "A person's signature of this write, as the command line makes it.",
    "Idempotency-Key": "A write that is sent again with the same key is done once.",
}


@cache
def document() -> bytes:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Failure, "serialization")]
    for operation in OPERATIONS:
        models += [(operation.request, "validation"), (operation.reply, "serialization")]
    refs, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")

    def content(model: type[BaseModel], mode: JsonSchemaMode) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": refs[model, mode]}}}

    failures = {
        status: {"description": meaning, **content(Failure, "serialization")}
        for status, meaning in _FAILURES.items()
    }
    headers = [
        {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
        for name, meaning in _HEADERS.items()
    ]
    paths = {
        f"/v1/{operation.name}": {
            "post": {
                "operationId": operation.tool_name,
                "description": operation.description,
                "parameters": headers,
                "requestBody": {"required": True, **content(operation.request, "validation")},
                "responses": {
                    "200": {"description": "Done", **content(operation.reply, "serialization")},
                    **failures,
                },
            }
        }
        for operation in OPERATIONS
    }
    components = {
        "schemas": schemas["$defs"],
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    return json.dumps(
        {
            "openapi": "3.1.0",
            "info": {"title": "Alaya", "version": __version__},
            "security": [{"token": []}],
            "paths": paths,
            "components": components,
        }
    ).encode()
