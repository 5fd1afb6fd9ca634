"""The JSON Schema of a scenario file, with every installed kind, for editors to complete from."""

import warnings
from typing import Any

from ..core.distributions import DISTRIBUTIONS
from ..core.kinds import IN_FILE, ByName, Kind, kinds
from ..core.settings import Settings
from ..environments import Environment
from . import catalog
from .schema import Scenario

Json = dict[str, Any]


def json_schema() -> Json:
    """No key is required and any can be `null`, because a file may extend another."""
    builder = _Builder()
    schema = builder.object(Scenario)
    keys = schema["properties"]
    keys["extends"] = {"type": "string", "description": "A file or library scenario to start from."}
    by_environment = {
        name: {
            "populations": _by_name(builder.reference(kind.population_settings)),
            "components": _by_name(builder.choice(kind.component_kinds)),
        }
        for name, kind in kinds()["environment"].items()
        if issubclass(kind, Environment)
    }
    for key in ("vary", "cases"):  # `null` deletes an inherited entry.
        entries = keys["sweep"]["anyOf"][0]["properties"][key]["anyOf"][0]
        entries["additionalProperties"] = _nullable(entries["additionalProperties"])
    for key in ("populations", "components"):
        options = [one[key] for one in by_environment.values()]
        keys[key] = {
            "description": keys[key]["description"],
            "anyOf": [*options, {"type": "object"}],
        }
    schema["allOf"] = [
        {
            "if": _has("environment", {"anyOf": [{"const": name}, _has("kind", {"const": name})]}),
            "then": {"properties": own},
        }
        for name, own in by_environment.items()
    ]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **schema,
        "title": "crowdproof scenario",
        "description": "A crowd, its attackers, and the system that learns from them.",
        "definitions": builder.definitions,
    }


def _has(key: str, value: Json) -> Json:
    return {"type": "object", "required": [key], "properties": {key: value}}


def _by_name(value: Json) -> Json:
    return {
        "type": ["object", "null"],
        "additionalProperties": {"anyOf": [value, {"type": "null"}]},
    }


class _Builder:
    """Pydantic describes each class; this joins them up where a field holds a kind or a trait."""

    def __init__(self) -> None:
        self.definitions: Json = {}

    def reference(self, settings: type[Settings], around: type[Kind] | None = None) -> Json:
        name = ".".join(
            f"{one.__module__.removeprefix('crowdproof.')}.{one.__name__}"
            for one in (settings, around)
            if one
        )
        if name not in self.definitions:
            self.definitions[name] = {}
            schema = self.object(settings)
            if around:
                schema["properties"] = self.object(around)["properties"] | schema["properties"]
                del schema["properties"]["method"]
            if issubclass(settings, Kind):
                schema["properties"]["kind"] = {
                    "const": settings.registered_as,
                    "description": catalog.summary(settings),
                }
            self.definitions[name] = schema
        return {"$ref": f"#/definitions/{name}"}

    def object(self, settings: type[Settings]) -> Json:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About defaults, which are replaced here.
            schema = settings.model_json_schema()
        resolved: Json = self._resolve(schema, schema.pop("$defs", {}))
        for key in catalog.keys(settings):
            if key.default not in ("", "required") and key.inner is None:
                entry = resolved["properties"][key.name]
                entry["description"] = f"{key.description} Default: {key.default}.".strip()
        return resolved

    def choice(self, by_name: ByName) -> Json:
        choices = by_name.choices()
        in_file = {
            "type": "string",
            "pattern": f"^{IN_FILE.pattern}$".replace("?P<file>", "").replace("?P<name>", ""),
        }
        objects = [
            self.reference(kind, by_name.adapters.get(kind.family)) for kind in choices.values()
        ]
        return {"anyOf": [{"enum": list(choices)}, in_file, *objects, _has("kind", in_file)]}

    def _resolve(self, node: Any, local: Json) -> Any:
        if isinstance(node, list):
            return [self._resolve(one, local) for one in node]
        if not isinstance(node, dict):
            return node
        node = {
            key: value for key, value in node.items() if key not in ("title", "default", "required")
        }
        if "$ref" in node:
            return self._resolve(local[node.pop("$ref").split("/")[-1]] | node, local)
        if "kinds" in node:
            return self.choice(ByName.made[node.pop("kinds")]) | node
        if node.pop("trait", False):
            return {"anyOf": [{"type": ["number", "string"]}, self._distribution()]} | node
        properties = node.pop("properties", None)
        node = {key: self._resolve(value, local) for key, value in node.items()}
        if properties is not None:
            node["properties"] = {
                key: _nullable(self._resolve(one, local)) for key, one in properties.items()
            }
        return node

    def _distribution(self) -> Json:
        if "distribution" not in self.definitions:
            shapes = {name: self.object(shape) for name, shape in DISTRIBUTIONS.items()}
            self.definitions["distribution"] = {
                "type": "object",
                "properties": shapes,
                "additionalProperties": False,
            }
        return {"$ref": "#/definitions/distribution"}


def _nullable(schema: Json) -> Json:
    described = {"description": " ".join(schema.pop("description", "").split())}
    options = schema["anyOf"] if list(schema) == ["anyOf"] else [schema]
    null = {"type": "null"}
    return described | {"anyOf": options if null in options else [*options, null]}
