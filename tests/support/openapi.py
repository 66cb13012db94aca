"""GitHub's published OpenAPI description, which scripts/test installs."""

import json
import re
from functools import cache
from pathlib import Path

from jsonschema import Draft4Validator

TOOLS = Path(__file__).parents[2] / ".tools"
FILE = TOOLS / "openapi" / "api.github.com.json"
_BLANKS = {"string": "", "integer": 1, "number": 1, "boolean": False, "array": []}


@cache
def description():
    return json.loads(FILE.read_bytes(), object_hook=_as_json_schema)


def _as_json_schema(node):
    """OpenAPI 3.0 has a word of its own for a value that may be null."""
    return {"anyOf": [{"type": "null"}, node]} if node.get("nullable") is True else node


def _resolved(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = description()["components"][kind][name]
    return node


def _validate(value, schema):
    Draft4Validator({"allOf": [schema], "components": description()["components"]}).validate(value)


@cache
def _templates():
    paths = sorted(description()["paths"], key=lambda path: path.count("{"))
    ours = (path for path in paths if path.startswith(("/repos/", "/user")))
    return [(re.sub(r"\{[^}]+\}", "[^/]+", path), path) for path in ours]


class Operation:
    def __init__(self, method, path):
        depth = path.count("/")
        alike = (pair for pair in _templates() if pair[1].count("/") == depth)
        template = next(template for pattern, template in alike if re.fullmatch(pattern, path))
        self._operation = description()["paths"][template][method.lower()]

    def check_request(self, query, body):
        parameters = {p["name"]: p for p in map(_resolved, self._operation.get("parameters", []))}
        for name, value in query.items():
            schema = parameters[name]["schema"]
            _validate(int(value) if schema.get("type") == "integer" else value, schema)
        if body is not None:
            schema = self._operation["requestBody"]["content"]["application/json"]["schema"]
            _validate(body, {"additionalProperties": False} | schema)

    def full_reply(self, status, body):
        """The body, with a blank for each required field that it leaves out."""
        response = _resolved(self._operation["responses"][str(status)])
        if body is None:
            return None
        schema = response["content"]["application/json"]["schema"]
        _validate(body := _filled(schema, body), schema)
        return body


def _filled(schema, value):
    schema = _resolved(schema)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _filled(choices[0] if value is None else _fitting(choices), value)
    if isinstance(value, list):
        return [_filled(schema["items"], item) for item in value]
    if "properties" in schema:
        given, known = value or {}, schema["properties"]
        assert given.keys() <= known.keys(), f"GitHub sends no {given.keys() - known.keys()}"
        return {k: _filled(known[k], given.get(k)) for k in {*schema.get("required", ()), *given}}
    if value is not None or schema.get("type") == "null":
        return value
    return schema["enum"][0] if "enum" in schema else _BLANKS.get(schema.get("type"), {})


def _fitting(choices):
    return next(choice for choice in choices if choice.get("type") != "null")
