"""From an HTTP request to its handler, in one transaction."""

import io
import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any
from urllib.parse import unquote

from stratiform.sandbox.core.beta import Beta
from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.core.errors import ApiError, ErrorShape, NotServed, invalid
from stratiform.sandbox.core.request import Reply, Request
from stratiform.sandbox.core.service import Route, Service
from stratiform.sandbox.core.store import Json
from stratiform.sandbox.core.world import World

MAX_DEPTH = 64
JSON_TYPE = "application/json; charset=UTF-8"
_ANSWERED = "answered request"
log = logging.getLogger(__name__)


@dataclass
class Incoming:
    method: str
    path: str
    """Still percent-encoded."""
    query: dict[str, list[str]]
    headers: Mapping[str, str]
    raw: bytes
    origin: str
    operation_failure: ApiError | None = None
    operation_stalls: bool = False
    file: IO[bytes] | None = None
    """Holds the body in place of `raw`, if that is a large upload."""


def json_reply(value: object, status: int = 200) -> Reply:
    return Reply(json.dumps(value).encode(), status, media_type=JSON_TYPE)


def parse_json(raw: bytes) -> Json:
    """A JSON object within the limits, or a 400. No body at all is an empty object."""
    too_deep = invalid(f"Invalid JSON payload received. It nests deeper than {MAX_DEPTH} levels.", "parseError")
    try:
        value = json.loads(raw.decode() or "{}")
        # Refuses NaN, and halves of surrogate pairs, which no store or page can hold.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise invalid(f"Invalid JSON payload received. {error}", "parseError") from None
    if not isinstance(value, dict | None):
        raise invalid("Invalid JSON payload received. The body must be an object.", "parseError")
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        inside = (item for one in level if one for item in (one.values() if isinstance(one, dict) else one))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return value or {}
    raise too_deep


def _in_version(request: Request, beta: Beta, method: str, answer: Json | Reply) -> Json | Reply:
    """A handler's answer, as the called version of the API gives it."""
    if isinstance(answer, Reply):
        shown = _in_version(request, beta, method, json.loads(answer.content))
        return replace(answer, content=json.dumps(shown).encode())
    if request.is_beta:
        return beta.show(beta.response(method, answer, is_beta=True), request.query)
    return beta.response(method, answer, is_beta=False)


class Dispatcher:
    def __init__(self, world: World, services: Sequence[Service]) -> None:
        self.world = world
        self.services = services
        self._bases = {base: one for one in services for base in (*one.mounts, *one.bases)}
        self._upload_paths = tuple(path for service in services for path in service.upload_paths)

    def is_upload(self, path: str) -> bool:
        return path.startswith(self._upload_paths)

    def answer(self, incoming: Incoming) -> Reply:
        try:
            self.world.settle()
            answer = self._handle(incoming)
            return answer if isinstance(answer, Reply) else json_reply(answer)
        except ApiError as error:
            return self.refuse(incoming.path, error)
        except Exception as bug:
            log.exception("%s %s failed", incoming.method, incoming.path)
            return self.refuse(incoming.path, ApiError(500, f"A bug in the sandbox: {bug!r}"))

    def refuse(self, path: str, error: ApiError) -> Reply:
        """The error in the shape of the service at that path."""
        base = self._base_of(path)
        body = error.body(self._bases[base].errors if base else ErrorShape.BOTH)
        return replace(json_reply(body, error.code), error=error)

    def _base_of(self, path: str) -> str | None:
        return next((base for base in self._bases if path.startswith(base)), None)

    def _handle(self, incoming: Incoming) -> Json | Reply:
        base = self._base_of(incoming.path)
        call = f"{incoming.method} {incoming.path}"
        if base is None:
            raise NotServed(call)
        service, path = self._bases[base], incoming.path.removeprefix(base)
        if mounted := service.mounts.get(base):
            with self.world.store.transaction():
                return mounted(self._request(incoming, base, unquote(path), {}, {})) or {}
        beta = service.beta if service.beta and service.beta.base == base else None
        google = definition(service.discovery, beta.discovery) if beta else definition(service.discovery)
        method = google.method(incoming.method, path)
        found = service.router.match(incoming.method, path)
        # A parameter must not swallow the verb, or the literal segment, of a method that we lack.
        if found is None or (method and method != google.method(incoming.method, found[0].template.replace("+", ""))):
            raise NotServed(method.id, call) if method else NotServed(call)
        if service.beta and not method:
            raise NotServed(call)
        route, params = found
        body = {} if route.raw else parse_json(incoming.raw)
        if method and method.request:
            body = google.read(body, method.request, keep_nulls=incoming.method == "PATCH")
        body = beta.read(body) if beta else body
        stem = unquote(service.router.split(path)[0])
        if written := params.get("project"):
            params["project"] = self._project(written)
            stem = stem.replace(f"projects/{written}", f"projects/{params['project']}", 1)
        request = self._request(incoming, base, stem, params, body)
        with self.world.store.transaction():
            answer = self._once(route, request)
        return _in_version(request, service.beta, method.id, answer) if service.beta and method else answer

    def _request(self, incoming: Incoming, base: str, path: str, params: dict[str, str], body: Json) -> Request:
        raw = incoming.file or io.BytesIO(incoming.raw)
        raw.seek(0)
        return Request(
            self.world,
            self._bases[base],
            incoming.method,
            base,
            path,
            params,
            query={name: values[-1] for name, values in incoming.query.items()},
            headers=incoming.headers,
            body=body,
            raw=raw,
            origin=incoming.origin,
            operation_failure=incoming.operation_failure,
            operation_stalls=incoming.operation_stalls,
        )

    def _project(self, written: str) -> str:
        if not re.fullmatch(r"[\w.:-]{1,128}", written, re.ASCII):
            raise invalid(f"Invalid project id '{written}'.")
        with self.world.store.transaction():
            return self.world.project(written)

    def _once(self, route: Route, request: Request) -> Json | Reply:
        """Run the handler, unless the request repeats an earlier one's `requestId`."""
        pattern = request.service.request_ids
        request_id = request.query.get("requestId") or request.body.get("requestId")
        if not (pattern and request_id and request.method != "GET"):
            return route.handler(request) or {}
        if not re.fullmatch(pattern, str(request_id)):
            raise invalid(f"Invalid value for field 'requestId': '{request_id}'. Must match '{pattern}'.")
        key = " ".join([request.service.name, request.method, route.template, request.path, request_id])
        if first := request.store.get(_ANSWERED, key):
            return request.poll(first["operation"]) if "operation" in first else dict(first["answer"])
        answer = route.handler(request) or {}
        if not isinstance(answer, Reply):
            kept = {"operation": request.operation.name} if request.operation else {"answer": answer}
            request.store.put(_ANSWERED, key, kept)
        return answer
