"""An environment's methods. Google takes one kind of change in each request, and they go in the order written here."""

import itertools

from stratiform.schema import Method, Patch, Response

CREATE = Method("POST", "{parent}", Response.OPERATION)
DELETE = Method("DELETE", "{self}", Response.OPERATION)
PATCH = Method("PATCH", "{self}", Response.OPERATION, mask=True)
CHECK_UPGRADE = Method("POST", "{self}:checkUpgrade", Response.OPERATION)

_ORDER = itertools.count()


def _patch() -> Patch:
    return Patch(PATCH, order=next(_ORDER))


ATTACHMENT = _patch()
NETWORK = _patch()
ROUTING = _patch()
UPGRADE = _patch()
SCHEDULERS = _patch()
LINEAGE = _patch()
OVERRIDES = _patch()
VARIABLES = _patch()
PACKAGES = _patch()
PRIVACY = _patch()
PRIVATE_BUILDS = _patch()
PLUGINS = _patch()
AUDIT_LOGS = _patch()
ROLES = _patch()
NODES = _patch()
WEB_ACCESS = _patch()
DATABASE = _patch()
WEB_SERVER = _patch()
MAINTENANCE = _patch()
WORKLOADS = _patch()
TASK_LOGS = _patch()
METADATA = _patch()
SNAPSHOTS = _patch()
SIZE = _patch()
RESILIENCE = _patch()
MASTER_ACCESS = _patch()
LABELS = _patch()
