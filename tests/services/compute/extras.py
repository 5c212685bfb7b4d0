"""For tests of the arguments that hashicorp/google 7.33.0, and so our first release, lacks."""

from stratiform.plugin.upgrade import conform
from stratiform.schema import LOCAL
from stratiform.values import find_all


def forget_extras(instance):
    """Leave a resource's state as a release without these arguments stored it."""
    resource = instance.handler.resource
    for field in reversed(resource.by_path.values()):
        if field.not_in_upstream and field.update is not LOCAL:
            for block, _ in find_all(instance.state, field.path):
                del block[field.name]
    instance.state = conform(resource.fields, instance.state)
    instance.private = b'{"stratiform": {"version": 1, "applied": true}}'
    return instance


def versions(sandbox):
    """The versions of Compute's API that were called since the last look."""
    found = {request["path"].split("/")[2] for request in sandbox.requests()}
    sandbox.clear_requests()
    return found
