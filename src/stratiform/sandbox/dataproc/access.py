"""The IAM policies of Dataproc's objects."""

from stratiform.sandbox.core import Request, Row
from stratiform.sandbox.dataproc import clusters, job_states, jobs, policies, states, templates
from stratiform.sandbox.dataproc.service import REGION, SERVICE
from stratiform.sandbox.iam.policies import serve_policies, serve_policies_at


def _cluster(request: Request) -> Row:
    return Row(states.KIND, request.path, states.require(request.world, request.path))


def _job(request: Request) -> Row:
    return Row(job_states.KIND, request.path, jobs.get(request))


def _operation(request: Request) -> Row:
    return Row(SERVICE.operation_kind, request.path, request.poll(request.path))


serve_policies_at(SERVICE, f"{REGION}/operations/{{operation}}", _operation, read="POST")
serve_policies_at(SERVICE, clusters.CLUSTER, _cluster, read="POST")
serve_policies_at(SERVICE, jobs.JOB, _job, read="POST")
serve_policies(templates.TEMPLATES, read="POST")
serve_policies(templates.TEMPLATES_BY_LOCATION, read="POST")
serve_policies(policies.POLICIES, read="POST")
serve_policies(policies.POLICIES_BY_LOCATION, read="POST")
