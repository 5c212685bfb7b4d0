"""Reading, changing and deleting one object."""

from stratiform.sandbox.core import Json, Reply, Request, merge_patch
from stratiform.sandbox.storage import downloads, generations
from stratiform.sandbox.storage.buckets import NO_CONTENT, SERVICE
from stratiform.sandbox.storage.conditions import check_conditions, is_unchanged

ONE = "b/{bucket}/o/{object}"


def _named(request: Request) -> Json:
    return generations.require(request.store, request["bucket"], request["object"], request.query.get("generation"))


def _changeable(request: Request) -> Json:
    found = _named(request)
    check_conditions(request.query, found)
    return found


@SERVICE.get(ONE)
def get(request: Request) -> Json | Reply:
    found = _named(request)
    if is_unchanged(request.query, found):
        return Reply(status=304)
    check_conditions(request.query, found)
    if request.query.get("alt") == "media":
        return downloads.reply(request, found)
    return generations.shown(found, request.origin)


@SERVICE.patch(ONE)
def patch(request: Request) -> Json:
    found = _changeable(request)
    return generations.shown(generations.edit(request.store, found, merge_patch(found, request.body)), request.origin)


@SERVICE.put(ONE)
def update(request: Request) -> Json:
    return generations.shown(generations.edit(request.store, _changeable(request), request.body), request.origin)


@SERVICE.delete(ONE)
def delete(request: Request) -> Reply:
    # A generation that is named by its number is deleted for good, even in a bucket with versioning.
    remove = generations.delete if request.query.get("generation") else generations.retire
    remove(request.world, _changeable(request))
    return NO_CONTENT
