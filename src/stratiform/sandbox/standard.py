"""The generic collection: Google's standard methods, served as the service's discovery table describes them."""

import copy
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, Self

from stratiform.sandbox.core import (
    ApiError,
    Collection,
    Deferred,
    Json,
    Reply,
    Request,
    Row,
    Service,
    World,
    apply_mask,
    fingerprint,
    invalid,
    listing,
    mask_paths,
    merge_patch,
    owned_by,
    page,
    step,
    timestamp,
)
from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.protojson import at, check_labels

LOCATION = "projects/{project}/locations/{location}"
MOST_LABELS = 64


class StandardCollection(Collection):
    """A kind whose routes, ids, lists, operations, and output-only and immutable fields come from the table.

    A kind declares its `required` fields and its `defaults`, and overrides `fill` for Google's other rules.
    """

    required: tuple[str, ...] = ()
    defaults: ClassVar[Json] = {}
    """Merged under every created or changed object."""
    type_prefix = ""
    """The protocol buffers package that names the object's type in an operation's response."""
    state_field = ""
    """If set, the field that holds one of `busy_states` during an operation, and `ready_state` otherwise."""
    busy_states: ClassVar[dict[str, str]] = {"create": "CREATING", "patch": "UPDATING", "delete": "DELETING"}
    ready_state = "ACTIVE"

    def __init__(self, service: Service, path: str, parent: Collection | None = None) -> None:
        """An object with a `parent` can be created only in one that exists, and is deleted along with it."""
        self.google = definition(service.discovery)
        self.conventions = self.google.conventions(path)
        message = self.conventions.message
        super().__init__(service, f"{service.name}.{message[0].lower()}{message[1:]}", path)
        self.parent = parent
        self.fields = self.google.fields(message)
        self.items_field = self.conventions.items_field
        self.fixed = (*self.fixed, *sorted(set(self.conventions.immutable) - set(self.conventions.input_only)))

    def serve(self, *verbs: str) -> Self:
        """Add the routes of the verbs, by default all that Google has."""
        for verb in verbs or self.conventions.methods:
            method = self.conventions.methods[verb][0]
            is_plural = verb == "list" or (verb, method) == ("create", "POST")
            self.service.route(method, self.path if is_plural else f"{self.path}/{{id}}")(getattr(self, verb))
        return self

    def show(self, title: str, columns: Mapping[str, str]) -> Self:
        """Add a table to the sandbox's page. `columns` maps each heading to a field's dotted path."""

        @self.service.panel(title, self.kind, "Name", *columns)
        def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
            shown = self.view(world, row)
            # The page groups objects by project, and the table's title names their collection.
            ids = row.name.split("/")[3 if row.name.startswith("projects/") else 1 :: 2]
            yield ["/".join(ids), *(at(shown, path, "") for path in columns.values())]

        return self

    # Hooks.

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        """Check the body, and add what the server sets. `old` is None on a create."""

    def identifier(self, request: Request, body: Json) -> str:
        """The id of the object that a create asks for. Where a create takes none, the server chooses a number."""
        if argument := self.conventions.id_argument:
            return str(request.query.get(argument) or request.body.get(argument, ""))
        return request.params.get("id") or request.world.new_id()

    def identity(self, name: str) -> Json:
        """The fields that say which object this is."""
        return {"name": name}

    def operation_name(self, request: Request) -> str:
        location = f"{LOCATION.format_map(request.params)}/" if "location" in request.params else ""
        return f"{location}operations/operation-{request.world.new_id()}"

    # The collection's hooks, for every standard kind.

    def given(self, request: Request, verb: str) -> Json:
        """The object in the request."""
        wrapper = self.conventions.methods[verb][1]
        return (request.body.get(wrapper) or {}) if wrapper else request.body

    def draft(self, request: Request) -> tuple[str, Json]:
        self._require_parent(request)
        body = self.given(request, "create")
        return self.identifier(request, body), body

    def prepare(self, request: Request, name: str, body: Json, old: Json | None) -> Json:
        if old:
            self.check_etag(request, body.get("etag"), old)
        output_only = self.conventions.output_only
        given = {field: value for field, value in body.items() if field not in output_only}
        new = merge_patch(copy.deepcopy(self.defaults), self.google.without_blanks(given, self.conventions.message))
        new |= {field: value for field, value in (old or {}).items() if field in output_only}
        for field in self.required:
            if field not in new:
                raise invalid(f"The field '{field}' is required.", "required")
        check_labels(new.get("userLabels" if "userLabels" in self.fields else "labels", {}), MOST_LABELS)
        stamps = {"updateTime": timestamp()} | ({} if old else {"createTime": timestamp(), "uid": str(uuid.uuid4())})
        new |= {field: stamp for field, stamp in stamps.items() if field in self.fields} | self.identity(name)
        self.fill(request, name, new, old)
        if "etag" in self.fields:
            new["etag"] = fingerprint([name, request.store.next("etags")])
        return {field: value for field, value in new.items() if field not in self.conventions.input_only}

    def check_etag(self, request: Request, etag: str | None, old: Json) -> None:
        if etag and etag != old.get("etag"):
            message = "The etag does not match: the resource has changed since it was read."
            raise ApiError(409, message, reason="aborted", status="ABORTED")

    def patched(self, request: Request, old: Json) -> Json:
        given = self.given(request, "patch")
        paths = mask_paths(request.query.get("updateMask") or request.body.get("updateMask"))
        for path in paths:
            if path[0] not in self.fields or path[0] in self.conventions.output_only:
                raise invalid(f"Invalid updateMask: '{'.'.join(path)}' is not a field that can be updated.")
        masked = apply_mask(old, given, paths)
        # The path "a.b.c" makes objects of "a" and "b", whatever their types are.
        return self.google.read(masked, self.conventions.message, keep_nulls=False) | {"etag": given.get("etag")}

    def tags(self, name: str, body: Json) -> Iterable[str]:
        owner = [owned_by(self.parent.kind, name.rsplit("/", 2)[0])] if self.parent else []
        return [*super().tags(name, body), *owner]

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        self.check_etag(request, request.query.get("etag"), body)
        super().check_delete(request, name, body)

    def list(self, request: Request) -> Json:
        self._require_parent(request)
        # The location "-" stands for all of them.
        prefix = self.name_of(request, "").partition("/-/")[0].rstrip("/") + "/"
        found = page(request, self.kind, prefix=prefix, view=lambda row: self.view(request.world, row))
        return listing(self.items_field, found, **self.list_fields(request))

    def answer(
        self, request: Request, verb: str, name: str, body: Json, then: Deferred | None, failed: Deferred | None
    ) -> Json | Reply:
        if not self.conventions.has_operations:
            return super().answer(request, verb, name, body, then, failed)
        if request.flag("validateOnly"):
            if failed:
                request.world.run(failed)
            return {"done": True}
        ready = {self.state_field: self.ready_state} if self.state_field else {}
        if self.state_field:
            self.save(request.world, name, body | {self.state_field: self.busy_states[verb]})
        type_url = f"type.googleapis.com/{self.type_prefix}.{self.conventions.message}"
        finish = _finish(self.kind, name, type_url, ready)
        return request.operate(self.operation_name(request), verb, name, then=then or finish, failed=failed or finish)

    def _require_parent(self, request: Request) -> None:
        if self.parent:
            self.parent.require(request.world, self.name_of(request, "").rsplit("/", 2)[0])


def get_operation(request: Request) -> Json:
    return request.poll(request.path)


@step("standard.finish")
def _finish(world: World, kind: str, name: str, type_url: str, ready: Json) -> Json | None:
    body = world.store.get(kind, name)
    return body and {"@type": type_url, **world.store.put(kind, name, body | ready)}
