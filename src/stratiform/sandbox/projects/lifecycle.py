"""Creating, changing and deleting a project.

Any project id exists from its first mention, so a create only gives that project its name, parent and labels.
"""

import re
from collections.abc import Iterator, Sequence

from stratiform.sandbox.core import (
    Filter,
    Json,
    Request,
    Row,
    World,
    already_exists,
    failed_precondition,
    invalid,
    listing,
    page,
    step,
)
from stratiform.sandbox.core.world import PROJECT
from stratiform.sandbox.projects import billing
from stratiform.sandbox.projects.resource_manager import ONE, SERVICE, SETTINGS, describe
from stratiform.sandbox.protojson import check_labels
from stratiform.sandbox.standard import MOST_LABELS, get_operation

SERVICE.get("operations/{operation}")(get_operation)

_ID = r"[a-z][-a-z0-9]{4,28}[a-z0-9]"
_NAME = r"""[-a-zA-Z0-9'" !]{4,30}"""


def _chosen(body: Json) -> Json:
    if body.get("name") and not re.fullmatch(_NAME, body["name"]):
        raise invalid(f"The project's name '{body['name']}' must match {_NAME}.")
    parent = body.get("parent")
    if parent and not (parent.get("type") in ("organization", "folder") and parent.get("id", "").isdigit()):
        raise invalid("A project's parent must be an organization or a folder, named by its number.")
    check_labels(body.get("labels", {}), MOST_LABELS)
    return {field: body[field] for field in ("name", "labels", "parent") if body.get(field)}


def _save(world: World, project: str, settings: Json) -> Json:
    world.store.put(SETTINGS, f"projects/{project}", settings)
    return describe(world, project)


def _in_state(request: Request, state: str) -> Json:
    project = describe(request.world, request.project)
    if project["lifecycleState"] != state:
        raise failed_precondition(f"The project {request.project} is {project['lifecycleState']}, not {state}.")
    return request.store.get(SETTINGS, request.path) or {}


@SERVICE.post("projects")
def create(request: Request) -> Json:
    project = request.body.get("projectId", "")
    if not re.fullmatch(_ID, project):
        raise invalid(f"The project id '{project}' must match {_ID}.")
    if request.store.get(SETTINGS, f"projects/{project}") is not None:
        raise already_exists(f"The project {project} already exists. A deleted project's id cannot be used again.")
    then = _create(project, _chosen(request.body))
    return request.operate(f"operations/cp.{request.world.new_id()}", "create", f"projects/{project}", then=then)


@step("crm.create_project")
def _create(world: World, project: str, settings: Json) -> Json:
    billing.link(world, world.project(project), "")
    return {"@type": "type.googleapis.com/google.cloudresourcemanager.v1.Project", **_save(world, project, settings)}


@SERVICE.get("projects")
def list_projects(request: Request) -> Json:
    # A filter may call the projectId `id`.
    matches = Filter(request.query.get("filter", ""))
    found = page(
        request,
        PROJECT,
        view=lambda row: describe(request.world, row.name),
        keep=lambda project: matches(project | {"id": project["projectId"]}),
    )
    return listing("projects", found)


@SERVICE.put(ONE)
def update(request: Request) -> Json:
    kept = {field: value for field, value in _in_state(request, "ACTIVE").items() if field == "parent"}
    return _save(request.world, request.project, kept | _chosen(request.body))


@SERVICE.delete(ONE)
def delete(request: Request) -> None:
    _save(request.world, request.project, _in_state(request, "ACTIVE") | {"lifecycleState": "DELETE_REQUESTED"})
    billing.link(request.world, request.project, "")


@SERVICE.post(f"{ONE}:undelete")
def undelete(request: Request) -> None:
    _save(request.world, request.project, _in_state(request, "DELETE_REQUESTED") | {"lifecycleState": "ACTIVE"})


@SERVICE.panel("Project settings", SETTINGS, "Name", "State", "Parent", "Billing account")
def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    project = describe(world, row.name.removeprefix("projects/"))
    parent = "{type}s/{id}".format_map(project["parent"]) if "parent" in project else ""
    yield project["name"], project["lifecycleState"], parent, billing.account_of(world, project["projectId"])
