"""What every kind of Compute object has in common."""

import copy
import re
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self

from stratiform.sandbox.compute import refusals
from stratiform.sandbox.compute.labels import fill_labels, set_labels
from stratiform.sandbox.compute.links import global_scope, last, path_of, project_of, resolve, url
from stratiform.sandbox.compute.lists import aggregated_list, plain_list, sorted_page, wants_newest_first
from stratiform.sandbox.compute.service import SERVICE, check_place, now, operate, place_of
from stratiform.sandbox.core import (
    ApiError,
    Collection,
    Deferred,
    Filter,
    Json,
    Reply,
    Request,
    Row,
    World,
    fingerprint,
    merge_patch,
    page,
    step,
)
from stratiform.sandbox.core.paging import Page

Edit = Callable[[Request, Json], None]

NAME = r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?"
# How many carriers of each label a filter counts, to start from the rarest.
_LABEL_SAMPLE = 100
# Fields whose empty string, or whose members' empty strings, Google gives back.
_KEPT_WHEN_BLANK = ("description", "value")


def tidy(value: Any) -> Any:
    """Without what Google does not give back: empty lists, maps of labels and strings."""
    if isinstance(value, list):
        return [tidy(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        field: item if field in ("labels", "partnerMetadata") else tidy(item)
        for field, item in value.items()
        if not (
            item in (None, []) or (item == "" and field not in _KEPT_WHEN_BLANK) or (field == "labels" and not item)
        )
    }


class Resources(Collection):
    """A kind declares the attributes below, and overrides `fill` for rules that they cannot express.

    Every created or changed object passes through both. A kind adds its own methods with `edit`.
    """

    labelled = False
    fingerprinted = False
    """Whether the object has a `fingerprint`. A patch or an update that gives an outdated one is refused."""
    required_fields: tuple[str, ...] = ()
    defaults: ClassVar[Json] = {}
    """What Google fills in. An object here is merged with the one in the request."""
    outputs: ClassVar[Json] = {}
    """What Google sets, whatever the request says."""
    links: ClassVar[dict[str, "Resources"]] = {}
    """Fields that name one or more objects of another kind. Those must exist, and are then in use."""

    def __init__(self, noun: str, scope: str, plural: str = "") -> None:
        self.noun = noun
        self.plural = plural or f"{noun}s"
        super().__init__(SERVICE, f"compute.{noun}", f"{scope}/{self.plural}")

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        """Check the body, and add what the server sets. `old` is None on an insert."""

    def afterwards(self, verb: str, name: str) -> Deferred | None:
        """What happens when the operation of an insert or a change ends."""
        return None

    def undo_insert(self, name: str) -> Deferred:
        return self.removal(name)

    def operation_type(self, request: Request, verb: str) -> str:
        return "insert" if verb == "create" else verb

    def complete(self, world: World, name: str, body: Json, old: Json | None = None) -> Json:
        stamps = {
            "kind": f"compute#{self.noun}",
            "id": old["id"] if old else world.new_id(),
            "creationTimestamp": old["creationTimestamp"] if old else now(),
            "selfLink": url(name),
        }
        whole: Json = {**stamps, **tidy(body), **stamps, **place_of(name)}
        whole.pop("params", None)
        self._apply_declarations(world, name, whole)
        if self.labelled:
            fill_labels(whole)
        self.fill(world, name, whole, old)
        if self.fingerprinted:
            whole["fingerprint"] = fingerprint({**whole, "fingerprint": None})
        return whole

    def _apply_declarations(self, world: World, name: str, body: Json) -> None:
        for field in self.required_fields:
            if field not in body:
                raise refusals.required(field)
        given = {field: body[field] for field in self.defaults if field in body}
        body |= copy.deepcopy(merge_patch(self.defaults, given) | self.outputs)
        for field, kind in self.links.items():
            if isinstance(body.get(field), list):
                body[field] = [kind.link(world, reference, name, field) for reference in body[field]]
            elif field in body:
                body[field] = kind.link(world, body[field], name, field)

    def add(self, world: World, name: str, body: Json) -> Json:
        """Insert at once, with no operation."""
        if world.store.get(self.kind, name) is not None:
            raise self.taken(name)
        if not re.fullmatch(NAME, last(name)):
            raise refusals.bad_field("name", last(name), f"Must be a match of regex '{NAME}'")
        return self.save(world, name, self.complete(world, name, {**body, "name": last(name)}))

    def change(self, world: World, name: str, /, **fields: Any) -> Json:
        """Change at once, with no operation."""
        old = self.require(world, name)
        return self.save(world, name, self.complete(world, name, {**old, **fields}, old))

    def canonical(self, world: World, reference: str) -> str:
        """The stored name, for a path that may hold the project's number or the object's id."""
        path = path_of(reference)
        written = project_of(path)
        path = path.replace(f"projects/{written}/", f"projects/{world.project(written)}/", 1)
        parent, _, identifier = path.rpartition("/")
        if identifier.isdigit():
            rows = world.store.rows(self.kind, prefix=f"{parent}/", tag=f"id:{identifier}")
            return next((row.name for row in rows), path)
        return path

    def find(self, world: World, reference: str) -> Json:
        return self.require(world, self.canonical(world, reference))

    def link(self, world: World, reference: str, user: str, field: str) -> str:
        """The URL of the existing object of this kind that a field of the object `user` names."""
        return str(self.find(world, resolve(reference, global_scope(user), self.plural, field))["selfLink"])

    def shown(self, world: World, name: str) -> Json:
        return self.view(world, Row(self.kind, name, self.require(world, name)))

    def edit(self, verb: str, method: str = "POST") -> Callable[[Edit], Edit]:
        """Serve a custom method. The function changes the copy of the object that it is given."""

        def register(change: Edit) -> Edit:
            def handle(request: Request) -> Json | Reply:
                name = self.name_of(request)
                old = self.require(request.world, name)
                new = copy.deepcopy(old)
                change(request, new)
                return self.replace(request, verb, name, old, new)

            self.service.route(method, f"{self.path}/{{id}}/{verb}")(handle)
            return change

        return register

    def serve(self, *verbs: str) -> Self:
        if self.labelled:
            self.edit("setLabels")(set_labels)
        if "aggregate" in verbs:
            self.service.get(f"projects/{{project}}/aggregated/{self.plural}")(self.aggregate)
        return super().serve(*(verb for verb in verbs if verb != "aggregate"))

    def name_of(self, request: Request, identifier: str | None = None) -> str:
        check_place(request)
        name = super().name_of(request, identifier)
        return self.canonical(request.world, name) if identifier is None else name

    def prepare(self, request: Request, name: str, body: Json, old: Json | None) -> Json:
        return self.complete(request.world, name, body, old)

    def replace(self, request: Request, verb: str, name: str, old: Json, new: Json) -> Json | Reply:
        if self.fingerprinted and verb in ("patch", "update") and request.body.get("fingerprint"):
            refusals.check_fingerprint(request.body["fingerprint"], old["fingerprint"], self.noun)
        return super().replace(request, verb, name, old, new)

    def uses(self, body: Json) -> Iterable[str]:
        for field in self.links.keys() & body.keys():
            yield from body[field] if isinstance(body[field], list) else [body[field]]

    def tags(self, name: str, body: Json) -> Iterable[str]:
        labels = [f"labels.{key}={value}" for key, value in body.get("labels", {}).items()]
        return [f"id:{body['id']}", *labels, *(f"uses:{path_of(used)}" for used in self.uses(body))]

    def in_use(self, name: str, user: str) -> ApiError:
        return refusals.in_use(name, user)

    def answer(
        self, request: Request, verb: str, name: str, body: Json, then: Deferred | None, failed: Deferred | None
    ) -> Json:
        failed = self.undo_insert(name) if verb == "create" else failed
        operation_type = self.operation_type(request, verb)
        return operate(request, operation_type, name, body["id"], then or self.afterwards(verb, name), failed)

    def create(self, request: Request) -> Json | Reply:
        try:
            with request.store.transaction():
                return super().create(request)
        except refusals.LateFailure as error:
            name = self.name_of(request, request.body["name"])
            failure = _fail(error.code, error.message, error.reason)
            return operate(request, "insert", name, request.world.new_id(), failure, None)

    def list(self, request: Request) -> Json:
        prefix = self.name_of(request, "")
        if wants_newest_first(request):
            rows = request.store.rows(self.kind, prefix=prefix)
            return plain_list(request, self.noun, sorted_page(request, (self.view(request.world, row) for row in rows)))
        return plain_list(request, self.noun, self._page(request, prefix))

    def aggregate(self, request: Request) -> Json:
        return aggregated_list(request, self.noun, self._page(request, f"projects/{request.project}/"))

    def _page(self, request: Request, prefix: str) -> Page:
        """A filter on a label, or on the name within one scope, reads only its matches."""
        keep = Filter(request.query.get("filter", ""))
        labels = [f"{field}={value}" for field, value in keep.required.items() if field.startswith("labels.")]
        if len(labels) > 1:
            labels.sort(key=lambda label: len(request.store.tagged(label, limit=_LABEL_SAMPLE)))
        if prefix.endswith(f"/{self.plural}/") and prefix.count("/") > 2:
            prefix += keep.required.get("name", "")
        tag = labels[0] if labels else None
        return page(
            request, self.kind, prefix=prefix, tag=tag, keep=keep, view=lambda row: self.view(request.world, row)
        )


def users_of(world: World, tag: str) -> Json:
    """The `users` field of a disk or an address."""
    rows: list[Row] = world.store.tagged(tag)
    return {"users": [url(row.name) for row in rows]} if rows else {}


@step("compute.fail")
def _fail(world: World, code: int, message: str, reason: str) -> None:
    raise ApiError(code, message, reason=reason)
