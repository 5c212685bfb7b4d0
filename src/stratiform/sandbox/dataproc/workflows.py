"""A running workflow: it gets a cluster, submits each job when its prerequisites are done, and deletes its cluster."""

import io
import secrets
import time
from dataclasses import dataclass

from stratiform.sandbox.core import ApiError, Json, Request, World, step, timestamp
from stratiform.sandbox.core.world import as_failure
from stratiform.sandbox.dataproc import clusters, drivers, job_states, jobs, operations, states
from stratiform.sandbox.dataproc.service import SERVICE, region_path
from stratiform.sandbox.protojson import at, instant, seconds

KIND = "dataproc.workflow"


@dataclass
class Workflow:
    """It is stored under its operation's name until it ends."""

    region: str
    template: Json
    suffix: str
    """Ends the names of its cluster and its jobs."""
    fault: str
    """The message with which a fault makes its jobs fail, if any."""
    metadata: Json
    runner: str
    """Its jobs start only under this `drivers.runner`, so none is run by a sandbox that did not accept it."""
    failure: Json | None = None

    @property
    def nodes(self) -> list[Json]:
        return list(self.metadata["graph"]["nodes"])

    def fail(self, error: ApiError) -> None:
        self.failure = self.failure or as_failure(error)

    def labels(self, owner: Json) -> dict[str, str]:
        system = {"goog-dataproc-workflow-instance-id": self.suffix}
        system |= {"goog-dataproc-workflow-template-id": self.template["id"]} if "id" in self.template else {}
        return {**self.template.get("labels", {}), **owner.get("labels", {}), **system}


def start(request: Request, template: Json, metadata: Json) -> Json:
    name = operations.new_name(request)
    nodes = [
        {field: job[field] for field in ("stepId", "prerequisiteStepIds") if field in job} | {"state": "BLOCKED"}
        for job in template["jobs"]
    ]
    metadata |= {"state": "PENDING", "startTime": timestamp(), "graph": {"nodes": nodes}}
    metadata |= {"dagTimeout": template["dagTimeout"]} if "dagTimeout" in template else {}
    fault = drivers.asked_by_fault(request)
    runner = drivers.runner(request.world)
    workflow = Workflow(region_path(request), template, secrets.token_hex(6), fault.failure, metadata, runner)
    if selector := at(template, "placement.clusterSelector"):
        cluster = jobs.select_cluster(request.world, workflow.region, selector["clusterLabels"])
    else:
        cluster = _create_cluster(request.world, workflow)
    metadata |= {field: cluster[field] for field in ("clusterName", "clusterUuid")}
    request.store.put(KIND, name, vars(workflow))
    request.world.notices[name] = f"The workflow {name} had not ended when the sandbox stopped."
    request.world.later(0, _advance(name), stalled=fault.stalls)
    target = metadata.get("template", request.path)
    return operations.begin(request, name, "INSTANTIATE", target, "WorkflowMetadata", _cancel(name), metadata)


def _cluster_request(world: World, workflow: Workflow, method: str, cluster: str, body: Json) -> Request:
    _, project, _, region = workflow.region.split("/")
    params = {"project": project, "region": region, "cluster": cluster}
    path = f"{workflow.region}/clusters/{cluster}"
    return Request(world, SERVICE, method, SERVICE.base, path, params, {}, {}, body, io.BytesIO(), "")


def _create_cluster(world: World, workflow: Workflow) -> Json:
    managed = workflow.template["placement"]["managedCluster"]
    name = f"{managed['clusterName']}-{workflow.suffix}"
    body = {"clusterName": name, "labels": workflow.labels(managed), "config": managed.get("config", {})}
    operation = clusters.create(_cluster_request(world, workflow, "POST", name, body))
    workflow.metadata["createCluster"] = {"operationId": operation["name"]}
    return dict(operation["metadata"])


def _has_ended(world: World, workflow: Workflow, field: str) -> bool:
    """Follows the operation under "createCluster" or "deleteCluster". True if there is none."""
    progress = workflow.metadata.get(field)
    operation = operations.find(world, progress["operationId"]) if progress else None
    if operation and operation.done:
        workflow.metadata[field]["done"] = True
        if error := operation.error:
            workflow.metadata[field]["error"] = error.message
            workflow.fail(error)
    return operation is None or operation.done


def _delete_cluster(world: World, workflow: Workflow) -> None:
    request = _cluster_request(world, workflow, "DELETE", workflow.metadata["clusterName"], {})
    cluster = world.store.get(states.KIND, request.path)
    if "createCluster" in workflow.metadata and cluster and cluster["status"]["state"] != "DELETING":
        workflow.metadata["deleteCluster"] = {"operationId": clusters.delete(request)["name"]}


def _follow(world: World, workflow: Workflow, node: Json) -> None:
    name = f"{workflow.region}/jobs/{node['jobId']}"
    job = world.store.get(job_states.KIND, name)
    if job and not job.get("done"):
        if workflow.failure:
            world.run(job_states.cancel(name))
    elif job and job["status"]["state"] == "DONE":
        node["state"] = "COMPLETED"
    else:
        _fail_node(workflow, node, at(job or {}, "status.details", "The job was cancelled."))


def _fail_node(workflow: Workflow, node: Json, why: str) -> None:
    node |= {"state": "FAILED", "error": why}
    workflow.fail(operations.aborted(f"Step {node['stepId']} failed. {why}"))


def _submit(world: World, workflow: Workflow, node: Json, ordered: Json) -> None:
    identifier = f"{node['stepId']}-{workflow.suffix}"
    job = {field: value for field, value in ordered.items() if field not in ("stepId", "prerequisiteStepIds")} | {
        "reference": {"jobId": identifier},
        "placement": {"clusterName": workflow.metadata["clusterName"]},
        "labels": workflow.labels(ordered) | {"goog-dataproc-workflow-step-id": node["stepId"]},
    }
    try:
        jobs.create(world, workflow.region, job, drivers.Simulation(workflow.fault))
        node |= {"state": "RUNNING", "jobId": identifier}
    except ApiError as error:
        _fail_node(workflow, node, error.message)


def _run_jobs(world: World, workflow: Workflow) -> bool:
    """True when no job is left to wait for. After a failure, running jobs are cancelled and no other starts."""
    if timeout := workflow.metadata.get("dagTimeout"):
        started = instant(workflow.metadata.setdefault("dagStartTime", timestamp()), "dagStartTime")
        if time.time() > started.timestamp() + seconds(timeout, "dagTimeout"):
            workflow.fail(ApiError(504, f"The workflow's jobs ran for longer than its dagTimeout of {timeout}."))
    for node in workflow.nodes:
        if node["state"] == "RUNNING":
            _follow(world, workflow, node)
    completed = {node["stepId"] for node in workflow.nodes if node["state"] == "COMPLETED"}
    for node, ordered in zip(workflow.nodes, workflow.template["jobs"], strict=True):
        if node["state"] == "BLOCKED" and workflow.failure:
            _fail_node(workflow, node, "The workflow ended before this step could start.")
        elif node["state"] == "BLOCKED" and completed.issuperset(node.get("prerequisiteStepIds", [])):
            _submit(world, workflow, node, ordered)
    return all(node["state"] in ("COMPLETED", "FAILED") for node in workflow.nodes)


@step("dataproc.advance_workflow")
def _advance(world: World, name: str) -> None:
    workflow = Workflow(**world.store.get(KIND, name) or {})
    metadata = workflow.metadata
    metadata["state"] = "RUNNING"
    if workflow.runner != drivers.runner(world):
        workflow.fail(operations.aborted(drivers.INTERRUPTED))
    if "deleteCluster" not in metadata and _has_ended(world, workflow, "createCluster") and _run_jobs(world, workflow):
        metadata |= {"dagEndTime": timestamp()} if "dagTimeout" in metadata else {}
        _delete_cluster(world, workflow)
        has_ended = "deleteCluster" not in metadata
    else:
        has_ended = "deleteCluster" in metadata and _has_ended(world, workflow, "deleteCluster")
    if has_ended:
        metadata |= {"state": "DONE", "endTime": timestamp()}
        world.store.delete(KIND, name)
        world.notices.pop(name, None)
        operations.end(world, name, None, ApiError(**workflow.failure) if workflow.failure else None)
    else:
        world.store.put(KIND, name, vars(workflow))
        world.later(0, _advance(name))
    operations.update(world, name, metadata)


@step("dataproc.cancel_workflow")
def _cancel(world: World, name: str) -> None:
    workflow = Workflow(**world.store.get(KIND, name) or {})
    workflow.fail(operations.cancelled("The workflow was cancelled."))
    world.store.put(KIND, name, vars(workflow))
