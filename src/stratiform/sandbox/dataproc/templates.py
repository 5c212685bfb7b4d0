"""The methods of workflow templates."""

import graphlib
import re

from stratiform.sandbox.core import (
    ApiError,
    Collection,
    Json,
    Reply,
    Request,
    already_exists,
    invalid,
    not_found,
    owned_by,
    timestamp,
)
from stratiform.sandbox.dataproc import operations, parameters, patches, programs, shape, workflows
from stratiform.sandbox.dataproc.service import LOCATION, REGION, SERVICE, region_path
from stratiform.sandbox.protojson import at, seconds, without_zeros

KIND, INSTANTIATED = "dataproc.template", "dataproc.template_version"
ID = r"[a-zA-Z0-9][a-zA-Z0-9_-]{1,48}[a-zA-Z0-9]"
CLUSTER_PREFIX = re.compile(r"[a-z][a-z0-9-]{0,33}[a-z0-9]")


def parsed(body: Json) -> Json:
    return without_zeros(body, maps={*shape.MAPS, *programs.MAPS}, optional=shape.OPTIONAL)


def check(template: Json) -> None:
    """A template may lack jobs and a placement until it is instantiated, because gcloud adds them one at a time."""
    patches.user_labels(template)
    seconds(template.get("dagTimeout", "600s"), "dagTimeout", 10 * shape.MINUTE, shape.DAY)
    if len(template.get("placement", {})) > 1:
        raise invalid("placement takes managedCluster or clusterSelector, but not both.")
    prerequisites: dict[str, list[str]] = {}
    for job in template.get("jobs", []):
        step_id = job.get("stepId", "")
        if not re.fullmatch(ID, step_id) or step_id in prerequisites:
            raise invalid(f"Step id '{step_id}' must be unique, and 3 to 50 letters, digits, or inner _ or -.")
        programs.program_of(job, "Job")
        patches.user_labels(job)
        prerequisites[step_id] = job.get("prerequisiteStepIds", [])
    if unknown := sorted({one for needed in prerequisites.values() for one in needed} - prerequisites.keys()):
        raise invalid(f"The prerequisite '{unknown[0]}' is no step of the template.")
    try:
        graphlib.TopologicalSorter(prerequisites).prepare()
    except graphlib.CycleError as cycle:
        raise invalid(f"The steps wait for each other: {', '.join(cycle.args[1])}.") from None


def _check_version(template: Json, wanted: int) -> None:
    if wanted != template["version"]:
        raise operations.aborted(f"The template is at version {template['version']}, not {wanted}.")


class Templates(Collection):
    id_field = "id"
    id_pattern = ID
    items_field = "templates"

    def name_of(self, request: Request, identifier: str | None = None) -> str:
        return f"{region_path(request)}/workflowTemplates/{request['id'] if identifier is None else identifier}"

    def prepare(self, request: Request, name: str, body: Json, old: Json | None) -> Json:
        template, now = parsed(body), timestamp()
        check(template)
        parameters.check(template)
        if old:
            _check_version(old, template.get("version", 0))
        return template | {
            "name": old["name"] if old else f"{request.path}/{template['id']}",
            "version": old["version"] + 1 if old else 1,
            "createTime": old["createTime"] if old else now,
            "updateTime": now,
        }

    def get(self, request: Request) -> Json | Reply:
        _, name, template = self.addressed(request)
        version = request.integer("version") or template["version"]
        found = template if version == template["version"] else request.store.get(INSTANTIATED, f"{name}/{version}")
        if found is None:
            raise self.missing(f"{name} at version {version}")
        return found

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        _check_version(body, request.integer("version") or body["version"])

    def missing(self, name: str) -> ApiError:
        return not_found(f"Not found: Workflow Template {name}")

    def taken(self, name: str) -> ApiError:
        return already_exists(f"Already exists: Failed to create workflow template {name}")


VERBS = ("create", "get", "list", "update", "delete")
TEMPLATES = Templates(SERVICE, KIND, REGION + "/workflowTemplates").serve(*VERBS)
TEMPLATES_BY_LOCATION = Templates(SERVICE, KIND, LOCATION + "/workflowTemplates").serve(*VERBS)
_PATHS = (TEMPLATES.path, TEMPLATES_BY_LOCATION.path)


def _start(request: Request, template: Json, metadata: Json) -> Json:
    check(template)
    if not template.get("jobs"):
        raise invalid("A workflow needs at least one job.")
    managed = at(template, "placement.managedCluster")
    if managed is None and not at(template, "placement.clusterSelector.clusterLabels"):
        raise invalid("A workflow needs placement.managedCluster or placement.clusterSelector.clusterLabels.")
    if managed is not None and not CLUSTER_PREFIX.fullmatch(managed.get("clusterName", "")):
        raise invalid(f"managedCluster.clusterName must match pattern {CLUSTER_PREFIX.pattern}")
    return workflows.start(request, template, metadata)


@SERVICE.post(*(f"{path}/{{id}}:instantiate" for path in _PATHS))
def instantiate(request: Request) -> Json:
    _, name, template = TEMPLATES.addressed(request)
    _check_version(template, request.body.get("version") or template["version"])
    request.store.put(INSTANTIATED, f"{name}/{template['version']}", template, tags=[owned_by(KIND, name)])
    values = request.body.get("parameters", {})
    metadata = {"template": template["name"], "version": template["version"]}
    metadata |= {"parameters": values} if values else {}
    return _start(request, parameters.substituted(template, values), metadata)


@SERVICE.post(*(f"{path}:instantiateInline" for path in _PATHS))
def instantiate_inline(request: Request) -> Json:
    template = parsed(request.body)
    parameters.check(template)
    return _start(request, parameters.substituted(template, {}), {})
