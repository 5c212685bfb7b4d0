"""Reduce Google's discovery documents to the tables that the sandbox ships: methods, fields' types and collections.

Run `python -m tools.compile_tables [DOCUMENT...]` after adding a service or upgrading google-api-python-client, and
after serving a new kind of object in an API that has a beta version.
"""

import json
import re
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.core.service import all_services

TABLES = Path(__file__).parents[1] / "src/stratiform/sandbox/core/tables"
FORMATS = {"google-duration": "duration", "google-datetime": "time", "date-time": "time"}
INTEGERS = ("int32", "uint32", "int64", "uint64")
VERBS = {"insert": "create", **{verb: verb for verb in ("create", "get", "list", "patch", "update", "delete")}}
# These services follow conventions of their own, so the generic collection does not serve them.
NOT_STANDARD = ("compute.v1", "storage.v1")
# Each beta document, and the one that its table is compared with.
BETAS = {"compute.beta": "compute.v1", "composer.v1beta1": "composer.v1", "dns.v1beta2": "dns.v1"}
# The client libraries that the sandbox serves, whose protocol buffers give the numbers of enums.
LIBRARIES = {"dataproc.v1": "google.cloud.dataproc_v1.types"}
# Request fields that hashicorp/google sends, although the documents leave them out.
UNPUBLISHED = {
    "Dataset.access": {"datasetId": {"type": "string"}},
    "Network": {"fingerprint": {"type": "string"}},
    "NetworkRoutingConfig": {"deleteBgpAlwaysCompareMed": {"type": "boolean"}},
    "RouterNat": {"initialNatIps": {"type": "array", "items": {"type": "string"}}},
    "ZoneSetLabelsRequest": {"sizeGb": {"type": "string", "format": "int64"}},
}


def load(document):
    package = Path(find_spec("googleapiclient").origin).parent
    return json.loads((package / f"discovery_cache/documents/{document}.json").read_bytes())


def resources_of(resource):
    yield resource
    for child in resource.get("resources", {}).values():
        yield from resources_of(child)


def methods_of(document):
    return (method for resource in resources_of(document) for method in resource.get("methods", {}).values())


def template_of(method):
    """The method's path after the API's version."""
    return re.sub(r"^(\w+/)?v\d\w*/", "", method.get("flatPath") or method["path"])


def collections_of(document):
    """Each collection's path, with `{}` for its parameters, and what its standard methods have in common."""
    for resource in resources_of(document):
        methods = {VERBS[name]: method for name, method in resource.get("methods", {}).items() if name in VERBS}
        message = methods.get("get", {}).get("response") or methods.get("create", {}).get("request")
        if message and "list" in methods:
            path = re.sub(r"\{.*?\}", "{}", template_of(methods["list"]))
            yield path, _collection(document["schemas"], methods, message["$ref"])


def _collection(schemas, methods, message):
    def fields(reference):
        return sorted(schemas[reference["$ref"]].get("properties", {}).items()) if reference else []

    def marked(mark):
        # A description begins with its field's marks, as in "Optional. Input only. Immutable."
        return [name for name, field in fields({"$ref": message}) if mark in field.get("description", "")[:40]]

    def wrapper(method):
        return next((name for name, field in fields(method.get("request")) if field.get("$ref") == message), None)

    create = methods.get("create", {})
    arguments = [name for name, one in create.get("parameters", {}).items() if one["location"] == "query"]
    arguments += [name for name, _ in fields(create.get("request"))] if wrapper(create) else []
    lists = {name: field["items"] for name, field in fields(methods["list"].get("response")) if "items" in field}
    return {
        "message": message,
        "methods": {verb: [method["httpMethod"], wrapper(method)] for verb, method in sorted(methods.items())},
        "id_argument": next((name for name in arguments if name.lower() == f"{message.lower()}id"), None),
        "items_field": max(lists, key=lambda name: lists[name].get("$ref") == message, default="items"),
        "has_operations": create.get("response", {}).get("$ref", "").endswith("Operation"),
        "output_only": [name for name, field in fields({"$ref": message}) if field.get("readOnly")],
        "input_only": marked("Input only."),
        "immutable": marked("Immutable."),
    }


def enum_numbers(name):
    """Each enum field's names by number. Client libraries send numbers, which a discovery document does not have."""
    if name not in LIBRARIES:
        return {}
    types = vars(import_module(LIBRARIES[name])).values()
    messages, numbers = [one.pb().DESCRIPTOR for one in types if isinstance(one, type) and hasattr(one, "pb")], {}
    for message in messages:
        messages += message.nested_types
        for field in message.fields:
            is_map = field.message_type and field.message_type.GetOptions().map_entry
            if enum := (field.message_type.fields_by_name["value"] if is_map else field).enum_type:
                by_number = sorted((value.number, value.name) for value in enum.values)
                numbers[f"{message.name}.{field.json_name}"] = dict(by_number)
    return numbers


def compile_table(name):
    """The table as text, one method or message a line."""
    parts = _differences(name) if name in BETAS else _table(name)
    return "{" + ",\n".join(f'"{part}":{_lines(entries)}' for part, entries in parts.items() if entries) + "}\n"


def _table(name, resources=None):
    document, numbers, messages = load(name), enum_numbers(name), {}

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
            return {"enum": schema["enum"]} | ({"numbers": numbers[name]} if name in numbers else {})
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
        if resources is None or method["id"].rpartition(".")[0] in resources
    }
    methods = {name: [verb, path, request or None] for name, (verb, path, request) in methods.items()}
    collections = {} if name in NOT_STANDARD else dict(collections_of(document))
    for collection in collections.values():
        shape({"$ref": collection["message"]}, "")
    return {"collections": collections, "methods": methods, "messages": messages}


def _differences(name):
    """A beta table: the methods and fields that differ from v1's, with null for one that is gone, and the responses."""
    served = _served_resources(name)
    v1, beta = _table(BETAS[name]), _table(name, served)
    methods = {method: entry for method, entry in beta["methods"].items() if v1["methods"].get(method) != entry}
    messages = {}
    for message, fields in beta["messages"].items():
        old = v1["messages"].get(message, {})
        if v1["messages"].get(message) != fields:
            messages[message] = {
                one: fields.get(one) for one in sorted(old | fields) if old.get(one) != fields.get(one)
            }
    documents = load(BETAS[name]), load(name)
    contents = _contents(*(document["schemas"] for document in documents))
    responses = {method["id"]: method.get("response", {}).get("$ref") for method in methods_of(documents[1])}
    responses = {method: responses[method] for method in beta["methods"] if responses[method] in contents}
    reached = list(responses.values())
    for message in reached:
        held = {field.get("holds") for field in contents.get(message, {}).values()}
        reached += (contents.keys() if "@type" in held else held) - set(reached)
    contents = {message: fields for message, fields in contents.items() if message in reached}
    return {"methods": methods, "messages": messages, "responses": responses, "contents": contents}


def _served_resources(name):
    """The resources, such as "compute.instances", that the sandbox has a route for. A beta table covers only these."""
    service = next(one for one in all_services() if one.discovery == BETAS[name])
    v1 = definition(service.discovery)
    methods = (v1.method(route.method, route.template.replace("+", "")) for route in service.routes)
    return {method.id.rpartition(".")[0] for method in methods if method}


def _contents(v1, beta):
    """The fields of each message that differ, and those that lead to such a message. See core/beta.py."""
    fields = {}
    for message in v1.keys() & beta.keys():
        old, new = (schemas[message].get("properties", {}) for schemas in (v1, beta))
        fields[message] = {field: _content(old.get(field), new.get(field)) for field in sorted(old | new)}

    def matters(content):
        return content and ("holds" not in content or content["holds"] in differing)

    differing = {"@type"}
    while more := {message for message in fields.keys() - differing if any(map(matters, fields[message].values()))}:
        differing |= more
    return {
        message: {field: content for field, content in fields[message].items() if matters(content)}
        for message in differing & fields.keys()
    }


def _content(old, new):
    if not (old and new):
        return {"beta" if old else "v1": "all"}
    old, new = old.get("items", old), new.get("items", new)
    if values := set(old.get("enum", ())) ^ set(new.get("enum", ())):
        return {"v1": sorted(values - set(old["enum"])), "beta": sorted(values - set(new["enum"]))}
    inner = new.get("additionalProperties", {})
    if "@type" in inner.get("description", ""):
        return {"holds": "@type"}
    if "$ref" in inner:
        return {"holds": inner["$ref"], "map": True}
    return {"holds": new["$ref"]} if "$ref" in new else None


def _lines(entries):
    lines = (f'"{name}":{json.dumps(entry, separators=(",", ":"))}' for name, entry in sorted(entries.items()))
    return "{\n" + ",\n".join(lines) + "\n}"


if __name__ == "__main__":
    for document in sys.argv[1:] or [path.stem for path in TABLES.glob("*.json")]:
        (TABLES / f"{document}.json").write_text(compile_table(document))
