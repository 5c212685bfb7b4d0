"""Plain create, get, list, patch, update and delete, shared by every kind that needs nothing else."""

import re
from collections.abc import Iterable
from typing import Self

from stratiform.sandbox.core.errors import ApiError, already_exists, failed_precondition, invalid, not_found
from stratiform.sandbox.core.masks import apply_mask, mask_paths, merge_patch
from stratiform.sandbox.core.paging import listing, page
from stratiform.sandbox.core.request import Reply, Request
from stratiform.sandbox.core.service import Service
from stratiform.sandbox.core.store import Json, Row
from stratiform.sandbox.core.world import Deferred, World, step

PLAIN_VERBS = ("create", "get", "list", "patch", "delete")


class Collection:
    """A kind of object. Subclass it for a service's conventions, then override a hook for a kind's own rules.

    An object is stored under its path, such as "projects/p/global/firewalls/ssh". Its `uses` become the tags
    "uses:NAME", and nothing can be deleted while another object of any kind carries that tag for it.
    """

    id_field = "name"
    id_pattern = r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?"
    items_field = "items"
    fixed: tuple[str, ...] = ()
    """Fields that a patch or an update cannot change."""

    def __init__(self, service: Service, kind: str, path: str) -> None:
        """`path` is the collection's template, such as "projects/{project}/global/firewalls"."""
        self.service = service
        self.kind = kind
        self.path = path

    def serve(self, *verbs: str) -> Self:
        """Add the routes of the verbs, by default all but "update", which is PUT."""
        one = f"{self.path}/{{id}}"
        routes = {
            "create": ("POST", self.path),
            "list": ("GET", self.path),
            "get": ("GET", one),
            "patch": ("PATCH", one),
            "update": ("PUT", one),
            "delete": ("DELETE", one),
        }
        for verb in verbs or PLAIN_VERBS:
            self.service.route(*routes[verb])(getattr(self, verb))
        return self

    # Hooks.

    def name_of(self, request: Request, identifier: str | None = None) -> str:
        """The stored name of the object in the path, or of a sibling."""
        return f"{self.path.format_map(request.params)}/{request['id'] if identifier is None else identifier}"

    def draft(self, request: Request) -> tuple[str, Json]:
        """The id and the body of the object that a create asks for."""
        return request.body.get(self.id_field, ""), request.body

    def prepare(self, request: Request, name: str, body: Json, old: Json | None) -> Json:
        """Check the body and fill in what the server sets. `old` is None on a create."""
        return body

    def patched(self, request: Request, old: Json) -> Json:
        if "updateMask" in request.query:
            return apply_mask(old, request.body, mask_paths(request.query["updateMask"]))
        return merge_patch(old, request.body)

    def uses(self, body: Json) -> Iterable[str]:
        """The stored names of the objects that this one needs."""
        return ()

    def tags(self, name: str, body: Json) -> Iterable[str]:
        return [f"uses:{used}" for used in self.uses(body)]

    def view(self, world: World, row: Row) -> Json:
        return row.body

    def list_fields(self, request: Request) -> Json:
        """What a list response has besides its items."""
        return {}

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        if users := request.store.tagged(f"uses:{name}", limit=1):
            raise self.in_use(name, users[0].name)

    def removal(self, name: str) -> Deferred:
        """The step that deletes the object, and whatever goes with it."""
        return remove(self.kind, name)

    def answer(
        self, request: Request, verb: str, name: str, body: Json, then: Deferred | None, failed: Deferred | None
    ) -> Json | Reply:
        """Finish a write at once. A service with operations passes both steps to `request.operate` instead."""
        if then:
            request.world.run(then)
        return {} if verb == "delete" else self.view(request.world, Row(self.kind, name, body))

    def missing(self, name: str) -> ApiError:
        return not_found(f"The resource '{name}' was not found")

    def taken(self, name: str) -> ApiError:
        return already_exists(f"The resource '{name}' already exists")

    def in_use(self, name: str, user: str) -> ApiError:
        message = f"The resource '{name}' is already being used by '{user}'"
        return failed_precondition(message, "resourceInUseByAnotherResource")

    # Storage.

    def require(self, world: World, name: str) -> Json:
        body = world.store.get(self.kind, name)
        if body is None:
            raise self.missing(name)
        return body

    def addressed(self, request: Request) -> Row:
        """The stored object that the request's path names."""
        name = self.name_of(request)
        return Row(self.kind, name, self.require(request.world, name))

    def save(self, world: World, name: str, body: Json) -> Json:
        return world.store.put(self.kind, name, body, tags=self.tags(name, body))

    # Handlers.

    def create(self, request: Request) -> Json | Reply:
        identifier, body = self.draft(request)
        if not re.fullmatch(self.id_pattern, identifier):
            rule = f"Must be a match of regex '{self.id_pattern}'"
            raise invalid(f"Invalid value for field 'resource.{self.id_field}': '{identifier}'. {rule}")
        name = self.name_of(request, identifier)
        if request.store.get(self.kind, name) is not None:
            raise self.taken(name)
        body = self.save(request.world, name, self.prepare(request, name, body, None))
        return self.answer(request, "create", name, body, None, self.removal(name))

    def get(self, request: Request) -> Json | Reply:
        return self.view(request.world, self.addressed(request))

    def list(self, request: Request) -> Json:
        prefix = self.name_of(request, "")
        found = page(request, self.kind, prefix=prefix, view=lambda row: self.view(request.world, row))
        return listing(self.items_field, found, **self.list_fields(request))

    def patch(self, request: Request) -> Json | Reply:
        name = self.name_of(request)
        old = self.require(request.world, name)
        return self.replace(request, "patch", name, old, self.patched(request, self.require(request.world, name)))

    def update(self, request: Request) -> Json | Reply:
        name = self.name_of(request)
        return self.replace(request, "update", name, self.require(request.world, name), request.body)

    def replace(self, request: Request, verb: str, name: str, old: Json, new: Json) -> Json | Reply:
        """Store a changed object. Custom verbs such as setLabels end here too."""
        kept = {field: old[field] for field in (self.id_field, *self.fixed) if field in old}
        new = self.prepare(request, name, {**kept, **new}, old)
        for field in (self.id_field, *self.fixed):
            if new.get(field) != old.get(field):
                raise invalid(f"Invalid value for field 'resource.{field}': '{new.get(field)}'. It cannot be changed.")
        self.save(request.world, name, new)
        return self.answer(request, verb, name, new, None, restore(self.kind, name, old, [*self.tags(name, old)]))

    def delete(self, request: Request) -> Json | Reply:
        name = self.name_of(request)
        body = self.require(request.world, name)
        self.check_delete(request, name, body)
        return self.answer(request, "delete", name, body, self.removal(name), None)


@step("remove")
def remove(world: World, kind: str, name: str) -> None:
    world.store.delete(kind, name)


@step("restore")
def restore(world: World, kind: str, name: str, body: Json, tags: list[str]) -> None:
    if world.store.get(kind, name) is not None:
        world.store.put(kind, name, body, tags=tags)
