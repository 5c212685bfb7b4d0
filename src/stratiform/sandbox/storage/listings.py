"""Listing a bucket's objects. A page costs the same however many objects come before it or are inside its folders."""

import heapq
import re
from collections.abc import Iterator

from stratiform.sandbox.core import Json, Request, Store, invalid, listing
from stratiform.sandbox.core.paging import page_after
from stratiform.sandbox.storage import buckets, generations
from stratiform.sandbox.storage.api import NONCURRENT, OBJECT
from stratiform.sandbox.storage.buckets import SERVICE

MAX_WILDCARDS = 6
_LAST_CHARACTER = "\U0010ffff"
_GLOB_WORD = re.compile(r"\*\*/?|\[!?[^\]]+\]|\\?.", re.DOTALL)
_GLOB_SIGNS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}


def entries(
    store: Store, bucket: str, prefix: str, delimiter: str = "", *, after: str = "", versions: bool = False
) -> Iterator[tuple[str, Json | str]]:
    """The objects under a prefix, each with its position. Those past a delimiter give one folder's name instead."""
    while True:
        rows = [
            store.rows(kind, bucket, prefix=f"{bucket}/{prefix}", after=after)
            for kind in ((OBJECT, NONCURRENT) if versions else (OBJECT,))
        ]
        for row in heapq.merge(*rows, key=lambda row: row.name):
            rest = row.body["name"].removeprefix(prefix)
            if delimiter and delimiter in rest:
                folder = prefix + rest.partition(delimiter)[0] + delimiter
                after = f"{bucket}/{folder}{_LAST_CHARACTER}"
                yield after, folder
                break
            yield row.name, row.body
        else:
            return


@SERVICE.get("b/{bucket}/o")
def list_objects(request: Request) -> Json:
    bucket, query = buckets.require(request)["name"], request.query
    prefix, delimiter, versions = query.get("prefix", ""), query.get("delimiter", ""), request.flag("versions")
    glob = _pattern(query.get("matchGlob") or "**")

    def wanted(after: str) -> Iterator[tuple[str, Json]]:
        for position, entry in entries(request.store, bucket, prefix, delimiter, after=after, versions=versions):
            name = entry if isinstance(entry, str) else entry["name"]
            if query.get("endOffset") and name >= query["endOffset"]:
                return
            start = query.get("startOffset", "")
            if glob.fullmatch(name) and name >= (start[: len(name)] if isinstance(entry, str) else start):
                yield position, {"folder": entry} if isinstance(entry, str) else entry

    # No object is ever soft-deleted here.
    found, token = page_after(request, wanted) if not request.flag("softDeleted") else ([], None)
    folders = [entry["folder"] for entry in found if "folder" in entry]
    items = [entry for entry in found if "folder" not in entry]
    if request.flag("includeTrailingDelimiter"):
        items += filter(None, (generations.find(request.store, bucket, folder) for folder in folders))
    shown = [generations.shown(item, request.origin) for item in sorted(items, key=generations.key)]
    return listing("items", (shown, token), kind="storage#objects") | ({"prefixes": folders} if folders else {})


def _pattern(glob: str) -> re.Pattern[str]:
    words, depth, pattern = _GLOB_WORD.findall(glob), 0, ""
    if sum(word.startswith(("*", "{")) for word in words) > MAX_WILDCARDS:
        raise invalid(f"The sandbox takes at most {MAX_WILDCARDS} wildcards in matchGlob.")
    for word in words:
        depth += {"{": 1, "}": -1}.get(word, 0)
        if word.startswith("[") and len(word) > 1:
            members = "-".join(map(re.escape, word[1:-1].lstrip("!^").split("-")))
            pattern += f"[^{members}]" if word[1] in "!^" else f"[{members}]"
        else:
            pattern += "|" if word == "," and depth else _GLOB_SIGNS.get(word) or re.escape(word[-1])
    try:
        return re.compile(pattern)
    except re.error:
        raise invalid(f"matchGlob '{glob}' is not a valid glob.") from None
