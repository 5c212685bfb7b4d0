"""An outside judge: other projects' recordings of the real APIs, found through STRATIFORM_RECORDINGS."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import pytest

PLACEHOLDERS = {"projectId": "demo", "projectNumber": "123456789012", "uniqueId": "abc123"}


class Exchange(NamedTuple):
    method: str
    service: str
    """Such as "dataproc"."""
    path: str
    """After the API's version, such as "projects/demo/regions/us-central1/clusters"."""
    query: dict
    request: dict | None
    status: int
    response: dict | None


def text(name, **placeholders):
    """A recording with its `${...}` names filled in. Skips the test when there are no recordings."""
    directory = os.environ.get("STRATIFORM_RECORDINGS")
    if not directory or not Path(directory).is_dir():
        pytest.skip("STRATIFORM_RECORDINGS does not name a directory of recordings")
    values = {**PLACEHOLDERS, **placeholders}
    content = (Path(directory) / name).read_text()
    return re.sub(r"\$\{(\w+)\}", lambda match: values.get(match[1], match[1].lower()), content)


def body(name):
    """The response in a .json recording, without the headers that some are wrapped in."""
    recorded = json.loads(text(name))
    return recorded["body"] if isinstance(recorded, dict) and set(recorded) == {"headers", "body"} else recorded


def exchanges(name, **placeholders):
    """The calls in a .log recording, in order."""
    return [_exchange(part.strip()) for part in text(name, **placeholders).split("\n---\n") if part.strip()]


def shape(value, path=""):
    """Each leaf's dotted path and JSON type, for comparing an answer with a recorded one."""
    if isinstance(value, dict) and value:
        return {leaf for name, item in value.items() for leaf in shape(item, f"{path}.{name}".lstrip("."))}
    if isinstance(value, list) and value:
        return {leaf for item in value for leaf in shape(item, f"{path}[]")}
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


def _exchange(part):
    request, status, response = re.split(r"^(\d{3}) [A-Z].*$", part, maxsplit=1, flags=re.MULTILINE)
    method, address = request.split(maxsplit=2)[:2]
    url = urlsplit(address)
    path = re.sub(r"^.*?/v\d\w*/", "", url.path)
    service = url.path.split("/")[1] if url.hostname.startswith("www.") else url.hostname.split(".")[0]
    return Exchange(method, service, path, dict(parse_qsl(url.query)), _body(request), int(status), _body(response))


def _body(message):
    content = message.partition("\n\n")[2].strip()
    return json.loads(content) if content.startswith("{") else None
