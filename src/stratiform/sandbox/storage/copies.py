"""Objects made from other objects: copy, rewrite, move and compose."""

from stratiform.sandbox.core import Json, Request, invalid
from stratiform.sandbox.storage import contents, generations
from stratiform.sandbox.storage.buckets import SERVICE
from stratiform.sandbox.storage.conditions import check_conditions
from stratiform.sandbox.storage.generations import EDITABLE, HOLDS
from stratiform.sandbox.storage.objects import ONE

MAX_COMPONENTS = 32


def _source(request: Request) -> Json:
    generation = request.query.get("sourceGeneration")
    source = generations.require(request.store, request["bucket"], request["object"], generation)
    check_conditions(request.query, source, "Source")
    return source


@SERVICE.post(ONE + "/copyTo/b/{to_bucket}/o/{to_object}")
def copy(request: Request) -> Json:
    """The copy has the source's metadata, unless the request brings its own."""
    source, given = _source(request), request.body
    if not any(field in given for field in EDITABLE):
        given = {field: source[field] for field in EDITABLE if field in source and field not in HOLDS} | given
    stored = generations.create(request.world, request["to_bucket"], request["to_object"], source, given, request.query)
    return generations.shown(stored, request.origin)


@SERVICE.post(ONE + "/rewriteTo/b/{to_bucket}/o/{to_object}")
def rewrite(request: Request) -> Json:
    """No bytes are copied, so one call is always enough."""
    copied = copy(request)
    sizes = dict.fromkeys(("objectSize", "totalBytesRewritten"), copied["size"])
    return {"kind": "storage#rewriteResponse", "done": True, "resource": copied, **sizes}


@SERVICE.post(ONE + "/moveTo/o/{to_object}")
def move(request: Request) -> Json:
    source = _source(request)
    if request["object"] == request["to_object"]:
        raise invalid("The source and the destination of a move must differ.")
    stored = generations.create(request.world, request["bucket"], request["to_object"], source, source, request.query)
    generations.retire(request.world, source)
    return generations.shown(stored, request.origin)


@SERVICE.post(ONE + "/compose")
def compose(request: Request) -> Json:
    store, bucket, sources = request.store, request["bucket"], []
    if not 0 < len(request.body.get("sourceObjects", [])) <= MAX_COMPONENTS:
        raise invalid(f"A composite object is made of 1 to {MAX_COMPONENTS} source objects.")
    for named in request.body["sourceObjects"]:
        sources.append(generations.require(store, bucket, named.get("name", ""), named.get("generation")))
        check_conditions(named.get("objectPreconditions", {}), sources[-1])
    with contents.written(store, (piece for source in sources for piece in contents.read(store, source))) as content:
        del content["md5Hash"]
        content["componentCount"] = min(sum(source.get("componentCount", 1) for source in sources), 2**31 - 1)
        # gcloud sends the first component's checksum here, so it cannot be held against the whole.
        given = request.body.get("destination", {}) | {"crc32c": ""}
        stored = generations.create(request.world, bucket, request["object"], content, given, request.query)
        for source in sources if request.body.get("deleteSourceObjects") else ():
            if current := generations.find(store, bucket, source["name"], source["generation"]):
                generations.delete(request.world, current)
    return generations.shown(stored, request.origin)
