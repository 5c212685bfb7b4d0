"""Resumable uploads. A session collects chunks in a file, and the last one makes that file an object."""

import re
import secrets
from collections.abc import Mapping

from stratiform.sandbox.core import Json, Reply, Request, Store, World, invalid, not_found, step
from stratiform.sandbox.storage import contents, generations
from stratiform.sandbox.storage.api import WEEK
from stratiform.sandbox.storage.buckets import SERVICE

KIND = "storage.upload"
SESSIONS = "/upload/storage/sessions"
_CONTENT_RANGE = re.compile(r"bytes (?:\*|(?P<first>\d{1,19})-(?P<last>-?\d{1,19}|\*))/(?P<total>\d{1,19}|\*)", re.A)
_CANCELLED = 499


def declared_checksums(headers: Mapping[str, str]) -> Json:
    fields = {"crc32c": "crc32c", "md5": "md5Hash"}
    declared = re.findall(r"(crc32c|md5)=([^,\s]+)", headers.get("x-goog-hash", ""))
    return {fields[name]: digest for name, digest in declared}


def start(request: Request, name: str, given: Json) -> Reply:
    generations.check_writable(request.store, request["bucket"], name, request.query)
    identifier, file = secrets.token_urlsafe(), contents.new_file(request.store)
    query = {key: value for key, value in request.query.items() if key.startswith(("if", "kms", "content"))}
    session = {"bucket": request["bucket"], "name": name, "given": given, "query": query, "file": file, "size": 0}
    request.store.put(KIND, identifier, session, tags=[contents.tag(file)])
    request.world.later(WEEK, _forget(identifier))
    return Reply(headers={"Location": f"{request.origin}{SESSIONS}?upload_id={identifier}"})


@SERVICE.mount(SESSIONS)
def resume(request: Request) -> Json | Reply:
    world, identifier = request.world, request.query.get("upload_id", "")
    session = world.store.get(KIND, identifier)
    if session is None:
        raise not_found("No such upload. It was cancelled, or is more than a week old.")
    if request.method == "DELETE":
        world.run(_forget(identifier))
        return Reply(status=_CANCELLED)
    if request.method not in ("PUT", "POST"):
        raise invalid(f"An upload takes its chunks by PUT, not by {request.method}.")
    if "object" not in session and _append(world.store, session, request):
        content = contents.measured(world.store, session["file"])
        given = session["given"] | declared_checksums(request.headers)
        session["object"] = generations.create(
            world, session["bucket"], session["name"], content, given, session["query"]
        )
    # A finished session stays, for a client that lost the last response. The file is now the object's.
    world.store.put(KIND, identifier, session, tags=[] if "object" in session else None)
    if "object" in session:
        return generations.shown(session["object"], request.origin)
    received = {"Range": f"bytes=0-{session['size'] - 1}"} if session["size"] else {}
    # Google's Go client asks for this, because its HTTP library takes a 308 for a redirect.
    if request.headers.get("x-guploader-no-308") == "yes":
        return Reply(headers=received | {"X-Http-Status-Code-Override": "308"})
    return Reply(status=308, headers=received)


def _append(store: Store, session: Json, request: Request) -> bool:
    """Adds the bytes that the session lacks. True if the upload is then complete."""
    header = request.headers.get("content-range", "bytes 0-*/*")
    sent = _CONTENT_RANGE.fullmatch(header)
    if not sent:
        raise invalid(f"Content-Range must look like 'bytes 0-99/100', not '{header}'.")
    if sent["first"]:
        if int(sent["first"]) > session["size"]:
            raise invalid(f"The chunk starts at byte {sent['first']}, but only {session['size']} bytes have arrived.")
        request.raw.seek(session["size"] - int(sent["first"]))
        with (store.files / session["file"]).open("r+b") as target:
            target.seek(session["size"])
            target.writelines(contents.chunks(request.raw))
            session["size"] = target.tell()
    if sent["total"] != "*" and session["size"] > int(sent["total"]):
        raise invalid(f"The upload has {session['size']} bytes, which is more than its total of {sent['total']}.")
    # A chunk that was refused earlier may have left bytes behind.
    with (store.files / session["file"]).open("r+b") as target:
        target.truncate(session["size"])
    return sent["last"] == "*" or sent["total"] == str(session["size"])


@step("storage.forget_upload")
def _forget(world: World, identifier: str) -> None:
    if session := world.store.get(KIND, identifier):
        world.store.delete(KIND, identifier)
        contents.release(world, session["file"])
