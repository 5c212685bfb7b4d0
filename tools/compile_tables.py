"""Reduce Google's discovery documents to the tables that the sandbox ships: methods, and request fields' types.

Run `python -m tools.compile_tables [DOCUMENT...]` after adding a service or upgrading google-api-python-client.
"""

import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

TABLES = Path(__file__).parents[1] / "src/stratiform/sandbox/core/tables"
FORMATS = {"google-duration": "duration", "google-datetime": "time", "date-time": "time"}
INTEGERS = ("int32", "uint32", "int64", "uint64")
# Request fields that hashicorp/google sends, although the documents leave them out.
UNPUBLISHED = {
    "Network": {"fingerprint": {"type": "string"}},
    "NetworkRoutingConfig": {"deleteBgpAlwaysCompareMed": {"type": "boolean"}},
    "RouterNat": {"initialNatIps": {"type": "array", "items": {"type": "string"}}},
    "ZoneSetLabelsRequest": {"sizeGb": {"type": "string", "format": "int64"}},
}


def load(document):
    package = Path(find_spec("googleapiclient").origin).parent
    return json.loads((package / f"discovery_cache/documents/{document}.json").read_bytes())


def methods_of(resource):
    yield from resource.get("methods", {}).values()
    for child in resource.get("resources", {}).values():
        yield from methods_of(child)


def template_of(method):
    """The method's path after the API's version."""
    return re.sub(r"^(\w+/)?v\d\w*/", "", method.get("flatPath") or method["path"])


def compile_table(name):
    """The table as text, one method or message a line."""
    document, messages = load(name), {}

    def message(name, schema):
        if name not in messages:
            messages[name] = {}
            fields = sorted({**schema.get("properties", {}), **UNPUBLISHED.get(name, {})}.items())
            messages[name].update((field, shape(inner, f"{name}.{field}")) for field, inner in fields)
        return name

    def shape(schema, name):
        if "$ref" in schema:
            return shape(document["schemas"][schema["$ref"]], schema["$ref"])
        if "enum" in schema:
            return {"enum": schema["enum"]}
        if "additionalProperties" in schema:
            return {"map": shape(schema["additionalProperties"], name)}
        if schema["type"] == "array":
            return [shape(schema["items"], name)]
        if schema["type"] == "object":
            return message(name, schema)
        if schema.get("format") in INTEGERS:
            return schema["format"]
        return FORMATS.get(schema.get("format"), "int32" if schema["type"] == "integer" else schema["type"])

    methods = {
        method["id"]: [method["httpMethod"], template_of(method), "request" in method and shape(method["request"], "")]
        for method in methods_of(document)
    }
    methods = {name: [verb, path, request or None] for name, (verb, path, request) in methods.items()}
    return f'{{"methods":{_lines(methods)},\n"messages":{_lines(messages)}}}\n'


def _lines(entries):
    lines = (f'"{name}":{json.dumps(entry, separators=(",", ":"))}' for name, entry in sorted(entries.items()))
    return "{\n" + ",\n".join(lines) + "\n}"


if __name__ == "__main__":
    for document in sys.argv[1:] or [path.stem for path in TABLES.glob("*.json")]:
        (TABLES / f"{document}.json").write_text(compile_table(document))
