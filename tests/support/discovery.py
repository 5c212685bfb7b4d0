"""An outside judge: Google's discovery documents, read directly and not through the sandbox's own tables."""

import functools
import json
import re
from contextlib import contextmanager

from stratiform.sandbox.core.service import all_services
from tools.compile_tables import UNPUBLISHED, load, methods_of, template_of

FORMATS = {
    "int64": r"-?\d+",
    "uint64": r"\d+",
    "google-duration": r"-?\d+(\.\d+)?s",
    "google-datetime": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
    "date-time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
    "byte": r"[\w+/=-]*",
}
TYPES = {"string": str, "boolean": bool, "integer": int, "number": int | float, "array": list, "object": dict}
# Parameters that Google's own clients send, although the documents leave them out.
UNLISTED_PARAMETERS = {"$alt", "upload_id", "returnPartialSuccess", "options.requestedPolicyVersion"}
# The same, where hashicorp/google sends one to a single method.
UNLISTED_FOR_METHOD = {
    ("compute.nodeGroups.patch", "updateMask"),
    ("pubsub.projects.subscriptions.patch", "updateMask"),
    ("pubsub.projects.topics.patch", "updateMask"),
}
# hashicorp/google sends this in the body, where the document has a query parameter.
UNLISTED_BODIES = {"bigquery.rowAccessPolicies.delete": {"force": True}}


class Api:
    def __init__(self, name):
        self.document = load(name)
        self.schemas = self.document["schemas"]
        # The items of a list may be a message with no name, which UNPUBLISHED calls by its field.
        for message, schema in self.schemas.items():
            for name, field in schema.get("properties", {}).items():
                field.get("items", {}).setdefault("id", f"{message}.{name}")
        self.methods = {}
        # The most literal template first, so that `images/family/{x}` wins over `images/{x}/{y}`.
        for method in sorted(methods_of(self.document), key=lambda one: -len(re.sub("{.*?}", "", template_of(one)))):
            template = template_of(method).rstrip("/")
            self.methods.setdefault((method["httpMethod"], template.count("/")), []).append((template, method))

    def method(self, verb, path):
        path = path.removesuffix("/")
        for template, method in self.methods.get((verb, path.count("/")), []):
            ending = template.rpartition("}")[2]
            if path.endswith(ending) and re.fullmatch(re.sub("{.*?}", "[^/]+", template), path):
                return method
        # A name that may hold any number of segments, such as a tag binding's.
        for method in methods_of(self.document):
            pattern = method.get("parameters", {}).get("name", {}).get("pattern", "")
            is_open = method["path"].endswith("{+name}") and pattern.endswith(".*$")
            if is_open and method["httpMethod"] == verb and re.fullmatch(pattern, path):
                return method
        return None

    def check_query(self, method, query):
        known = {**self.document["parameters"], **method.get("parameters", {})}
        for name, values in query.items():
            if name in UNLISTED_PARAMETERS or (method["id"], name) in UNLISTED_FOR_METHOD:
                continue
            if name not in known:
                yield f"unknown query parameter {name}"
                continue
            spelling = {"boolean": "(?i)true|false", "integer": r"-?\d+"}.get(known[name]["type"])
            spelling = spelling or FORMATS.get(known[name].get("format"), "(?s).*")
            allowed = known[name].get("enum") if name != "alt" else None
            for value in values:
                if not re.fullmatch(spelling, value) or (allowed and not (value in allowed or value.isdigit())):
                    yield f"query parameter {name} cannot be {value!r}"
        for name, parameter in known.items():
            if parameter.get("required") and parameter["location"] == "query" and name not in query:
                yield f"query parameter {name} is missing"

    def check(self, value, schema, path, *, lenient=False):
        """What is wrong with a value. `lenient` allows the other spellings that Google accepts in a request."""
        schema = self.schemas[schema["$ref"]] if "$ref" in schema else schema
        kind, form = schema["type"], schema.get("format")
        if kind == "any" or (lenient and _other_spelling(value, schema)):
            return
        if not isinstance(value, TYPES[kind]) or (isinstance(value, bool) and kind != "boolean"):
            yield f"{path} is {value!r}, not of type {kind}"
        elif "enum" in schema and value not in schema["enum"]:
            yield f"{path} is {value!r}, not one of {schema['enum']}"
        elif form in FORMATS and not re.fullmatch(FORMATS[form], str(value)):
            yield f"{path} is {value!r}, not in the format {form}"
        elif kind == "array":
            for index, item in enumerate(value):
                yield from self.check(item, schema["items"], f"{path}[{index}]", lenient=lenient)
        elif kind == "object":
            yield from self._check_object(value, schema, path, lenient)

    def _check_object(self, value, schema, path, lenient):
        if packed := self.schemas.get(str(value.get("@type")).rpartition(".")[2]):
            schema, value = packed, {name: item for name, item in value.items() if name != "@type"}
        fields = {**schema.get("properties", {}), **(UNPUBLISHED.get(schema.get("id"), {}) if lenient else {})}
        for name, item in value.items():
            camel = re.sub("_(.)", lambda match: match[1].upper(), name) if lenient else name
            if field := fields.get(name) or fields.get(camel) or schema.get("additionalProperties"):
                yield from self.check(item, field, f"{path}.{name}", lenient=lenient)
            else:
                yield f"{path}.{name} is not a field of {schema.get('id', 'its object')}"


def _other_spelling(value, schema):
    if value is None:
        return True
    if schema.get("format") in ("int64", "uint64"):
        return type(value) is int
    if schema["type"] in ("integer", "number"):
        return isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value)
    return "enum" in schema and (value == "" or type(value) is int)


@functools.cache
def api(name):
    return Api(name)


def _json(content):
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return content


def check_exchange(incoming, reply, *, excused=False):
    """What is wrong with one request and its answer. A request that was refused as invalid is judged too."""
    if reply.status == 500:
        yield f"the sandbox crashed: {reply.content.decode()}"
    if incoming.path.startswith(tuple(base for service in all_services() for base in service.mounts)):
        return
    bases = ((base, one) for one in all_services() for base in one.bases)
    base, service = next((pair for pair in bases if incoming.path.startswith(pair[0])), (None, None))
    is_beta = service and service.beta and base == service.beta.base
    document = api(service.beta.discovery if is_beta else service.discovery) if service else None
    method = document and document.method(incoming.method, incoming.path.removeprefix(base))
    is_media = service and base in service.other_bases
    if not method:
        if not (excused or is_media):
            yield "no such method"
        return
    if not excused:
        yield from document.check_query(method, incoming.query)
        body = _json(incoming.raw) if incoming.raw.strip() and not is_media else None
        if body and "request" in method:
            yield from document.check(body, method["request"], "request", lenient=True)
        elif body and body != UNLISTED_BODIES.get(method["id"]):
            yield "the method takes no body"
    if reply.status >= 400:
        error = _json(reply.content)["error"]
        if error["code"] != reply.status or not error["message"]:
            yield f"malformed error {error}"
    elif reply.content and incoming.query.get("alt") != ["media"] and not base.startswith("/download/"):
        yield from document.check(_json(reply.content), method.get("response", {"type": "object"}), "response")


class Judge:
    def __init__(self):
        self._exchanges = {}
        self._excusing = False

    def observe(self, incoming, reply):
        key = (incoming.method, incoming.path, str(incoming.query), incoming.raw, reply.content, self._excusing)
        self._exchanges[key] = (incoming, reply, self._excusing)

    @contextmanager
    def excusing_requests(self):
        self._excusing = True
        try:
            yield
        finally:
            self._excusing = False

    def violations(self):
        """Each fault in the traffic since the last call."""
        exchanges, self._exchanges = self._exchanges, {}
        found = (
            f"{incoming.method} {incoming.path}: {fault}"
            for incoming, reply, excused in exchanges.values()
            for fault in check_exchange(incoming, reply, excused=excused)
        )
        return list(dict.fromkeys(found))
