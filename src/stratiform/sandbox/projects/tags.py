"""Version 3 of Resource Manager: tag keys, tag values, their bindings to resources, and folders' IAM policies."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from stratiform.sandbox.core import (
    ErrorShape,
    Json,
    Request,
    Row,
    Service,
    World,
    already_exists,
    invalid,
    listing,
    page,
    project_number,
)
from stratiform.sandbox.iam.policies import serve_policies, serve_policies_at
from stratiform.sandbox.standard import StandardCollection, get_operation

SERVICE = Service(
    name="tags",
    title="Resource Manager v3",
    base="/crm/v3/",
    discovery="cloudresourcemanager.v3",
    errors=ErrorShape.STATUS,
    endpoints={
        f"GOOGLE_{name}_CUSTOM_ENDPOINT": "/crm/v3/" for name in ("TAGS", "TAGS_LOCATION", "RESOURCE_MANAGER_V3")
    },
)
SERVICE.get("operations/{operation}")(get_operation)
serve_policies_at(SERVICE, "folders/{folder}", lambda request: Row("crm.folder", request.path, {}), read="POST")

_PROJECT = re.compile(r"(//cloudresourcemanager\.googleapis\.com/)?projects/([\w.:-]+)")


def _by_number(world: World, parent: str) -> str:
    """A parent as Google stores it: a project is named by its number."""
    match = _PROJECT.fullmatch(parent)
    if not match or match[2].isdigit():
        return parent
    return f"{match[1] or ''}projects/{project_number(world.project(match[2]))}"


class _Tags(StandardCollection):
    """These have no project in their paths, and are listed by their `parent`."""

    id_pattern = r"\d+"
    type_prefix = "google.cloud.resourcemanager.v3"

    def namespaced_name(self, body: Json) -> str:
        return str(body["namespacedName"])

    def named(self, world: World, namespaced_name: str) -> Json:
        for row in world.store.rows(self.kind, tag=f"namespaced:{namespaced_name}"):
            return row.body
        raise self.missing(namespaced_name)

    def tags(self, name: str, body: Json) -> Iterable[str]:
        return [*super().tags(name, body), f"parent:{body['parent']}", f"namespaced:{self.namespaced_name(body)}"]

    def save(self, world: World, name: str, body: Json) -> Json:
        # A namespaced name begins with a project's id or an organisation's number. The page groups tags by project.
        owner = self.namespaced_name(body).partition("/")[0]
        project = "" if owner.isdigit() else owner
        return world.store.put(self.kind, name, body, tags=self.tags(name, body), project=project)

    def list(self, request: Request) -> Json:
        if not request.query.get("parent"):
            raise invalid("The parameter 'parent' is required.")
        parent = _by_number(request.world, request.query["parent"])
        return listing(self.items_field, page(request, self.kind, tag=f"parent:{parent}"))


class _Named(_Tags):
    required = ("parent", "shortName")

    def __init__(self, path: str) -> None:
        super().__init__(SERVICE, path)
        SERVICE.get(f"{path}/namespaced")(lambda request: self.named(request.world, request.query.get("name", "")))

    def patched(self, request: Request, old: Json) -> Json:
        """With no mask, the description changes."""
        request.query.setdefault("updateMask", "description")
        return super().patched(request, old)

    def claim_name(self, world: World, namespace: str, body: Json) -> None:
        if not re.fullmatch(r"""[^/\\'"]{1,256}""", body["shortName"]):
            raise invalid("A short name has up to 256 characters, and no quote, slash or backslash.")
        body["namespacedName"] = f"{namespace}/{body['shortName']}"
        if any(world.store.rows(self.kind, tag=f"namespaced:{body['namespacedName']}")):
            raise already_exists(f"A {self.conventions.message} named '{body['namespacedName']}' already exists.")


class Keys(_Named):
    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        if old:
            return
        match = re.fullmatch(r"organizations/(\d+)|projects/([\w.:-]+)", body["parent"])
        if not match:
            raise invalid(f"The parent '{body['parent']}' must look like organizations/NUMBER or projects/ID.")
        self.claim_name(request.world, match[1] or request.world.project(match[2]), body)
        body["parent"] = _by_number(request.world, body["parent"])


class Values(_Named):
    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        if not old:
            self.claim_name(request.world, KEYS.require(request.world, body["parent"])["namespacedName"], body)

    def uses(self, body: Json) -> Iterable[str]:
        return [body["parent"]]


class Bindings(_Tags):
    id_pattern = r".+"

    def identifier(self, request: Request, body: Json) -> str:
        if not re.fullmatch(r"//[^/]+/.+", body.get("parent", "")):
            raise invalid("The parent must be a full resource name, such as //SERVICE.googleapis.com/projects/P.")
        return f"{_by_number(request.world, body['parent'])}/{_bound_value(request.world, body)['name']}"

    def identity(self, name: str) -> Json:
        parent, _, number = name.removeprefix("tagBindings/").rpartition("/tagValues/")
        return {"name": f"tagBindings/{quote(parent, safe='')}/tagValues/{number}", "parent": parent}

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        value = _bound_value(request.world, body)
        body |= {"tagValue": value["name"], "tagValueNamespacedName": value["namespacedName"]}
        for row in request.store.rows(self.kind, tag=f"parent:{body['parent']}"):
            if VALUES.require(request.world, row.body["tagValue"])["parent"] == value["parent"]:
                raise already_exists(f"{body['parent']} already has a value of the key {value['parent']}.")

    def namespaced_name(self, body: Json) -> str:
        return str(body["tagValueNamespacedName"])

    def uses(self, body: Json) -> Iterable[str]:
        return [body["tagValue"]]


def _bound_value(world: World, binding: Json) -> Json:
    if binding.get("tagValue"):
        return VALUES.require(world, binding["tagValue"])
    return VALUES.named(world, binding.get("tagValueNamespacedName", ""))


KEYS = Keys("tagKeys").serve().show("Tag keys", {"Key": "namespacedName", "Description": "description"})
serve_policies(KEYS, read="POST")
VALUES = Values("tagValues").serve().show("Tag values", {"Value": "namespacedName", "Description": "description"})
serve_policies(VALUES, read="POST")
BINDINGS = Bindings(SERVICE, "tagBindings").serve("create", "list")
# A binding's id holds slashes.
SERVICE.delete("tagBindings/{+id}")(BINDINGS.delete)


@SERVICE.panel("Tag bindings", BINDINGS.kind, "Value", "Resource")
def binding_lines(world: World, row: Row) -> Iterable[tuple[str, str]]:
    return [(row.body["tagValueNamespacedName"], row.body["parent"])]
