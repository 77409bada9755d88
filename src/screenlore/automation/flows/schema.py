"""A JSON Schema of flows, by which an editor completes and checks one."""

from __future__ import annotations

import inspect
import re
from typing import Any

from pydantic import BaseModel

from screenlore.automation.flows.steps import STEPS, Step
from screenlore.automation.flows.syntax import Settings
from screenlore.automation.session import Session
from screenlore.core.files import Record

_STEPS = {"type": "array", "items": {"$ref": "#/definitions/step"}}


def flow_schema() -> Record:
    """In draft 7, which editors know best."""
    flow = _keys_of(Settings)
    flow["required"].remove("version")
    flow["properties"]["steps"] = _STEPS
    alone = [name for name, kind in STEPS.items() if not _keys_of(kind)["required"]]
    # A step's other keys may stand beside it, so they are allowed there too.
    beside: Record = {key: {} for kind in STEPS.values() for key in _keys_of(kind)["properties"]}
    mapping = {
        "type": "object",
        "properties": beside | {"launch": {}} | {name: _step(kind) for name, kind in STEPS.items()},
        "additionalProperties": False,
        "anyOf": [{"required": [name]} for name in (*STEPS, "launch")],
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "screenlore flow",
        **flow,
        "definitions": {"step": {"anyOf": [{"enum": alone}, mapping]}},
    }


def _step(kind: type[Step]) -> Record:
    keys = _keys_of(kind)
    keys["properties"] |= {key: _STEPS for key in ("steps", "else") if key in keys["properties"]}
    if "target" in keys["properties"] and "offset" in keys["properties"]:
        keys["properties"] |= {"image": {"type": "string"}, "where": {"type": "string"}}
    required = keys.pop("required")
    forms = [
        keys,
        *([keys["properties"][kind.bare]] if kind.bare else []),
        *[{"type": "null"}] * (not required),
    ]
    about = kind.__dict__.get("__doc__") or inspect.getdoc(getattr(Session, kind.name)) or ""
    return {"description": re.split(r"\n\n", about)[0], "anyOf": forms}


def _keys_of(model: type[BaseModel]) -> Record:
    schema = model.model_json_schema()
    properties = {key: _loosened(value) for key, value in schema["properties"].items()}
    for name, field in model.model_fields.items():
        properties |= dict.fromkeys(getattr(field.validation_alias, "choices", ()), properties.get(name, {}))
    required = schema.get("required", [])
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _loosened(schema: Any) -> Any:
    """An editor takes `007` or `yes` for a number or a truth value, where a flow keeps the text."""
    if isinstance(schema, list):
        return list(map(_loosened, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {key: _loosened(value) for key, value in schema.items() if key not in ("title", "default")}
    if kept.get("type") == "string" and "enum" not in kept:
        return kept | {"type": ["string", "number", "boolean"]}
    return kept
