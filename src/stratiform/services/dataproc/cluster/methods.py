"""A cluster's methods. Each kind of change is a request of its own, since Google may refuse a mix."""

from stratiform.schema import Method, Patch, RequestId, Response

CREATE = Method("POST", "{parent}", Response.OPERATION, RequestId.QUERY)
DELETE = Method("DELETE", "{self}", Response.OPERATION, RequestId.QUERY)
START = Method("POST", "{self}:start", Response.OPERATION, RequestId.BODY)
STOP = Method("POST", "{self}:stop", Response.OPERATION, RequestId.BODY)


def _patch(order: int) -> Patch:
    return Patch(
        Method("PATCH", "{self}", Response.OPERATION, RequestId.QUERY, mask=True),
        order=order,
        needs="RUNNING",
        always=("clusterName", "projectId"),
        query={"gracefulDecommissionTimeout": "graceful_decommission_timeout"},
    )


# A later deletion must be in force before a long drain, and a policy is detached before a resize by hand.
# A resize goes by the startup settings, so those are sent before it.
SCHEDULE, STARTUP, AUTOSCALING, RESIZE, TENANTS, LABELS = map(_patch, range(6))
