"""Reading the end of a log in Cloud Storage. Its content is not JSON, so a `Client` cannot fetch it."""

from collections.abc import Iterator, Mapping
from functools import partial
from urllib.parse import quote

from stratiform.cloud import ApiError, Cloud, Deadline
from stratiform.cloud.paging import each_page
from stratiform.cloud.retry import with_retries
from stratiform.cloud.services import base_url
from stratiform.values import Json

ENDPOINT = "https://storage.googleapis.com/storage/v1/"
_ATTEMPTS, _SECONDS = 3, 20


def read_end(cloud: Cloud, prefix: str, size: int, project: str | None) -> bytes:
    """It downloads no more than `size` bytes, however long the log is."""
    bucket, _, name = prefix.removeprefix("gs://").partition("/")
    base = base_url("storage", cloud.access.endpoints.get("storage") or ENDPOINT)
    objects, deadline = f"{base}b/{quote(bucket, safe='')}/o", Deadline(_SECONDS, cloud.stop)
    content = b""
    for item in reversed(list(_listed(cloud, objects, name, project, deadline))):
        if wanted := min(int(item.get("size", 0)), size - len(content)):
            download = partial(_last_bytes, cloud, f"{objects}/{quote(item['name'], safe='')}", wanted)
            content = with_retries(download, deadline, attempts=_ATTEMPTS) + content
    return content


def _listed(cloud: Cloud, url: str, prefix: str, project: str | None, deadline: Deadline) -> Iterator[Json]:
    def read(query: Mapping[str, str]) -> Json:
        get = partial(cloud.transport.exchange, "GET", url, query, None, _SECONDS, project)
        return with_retries(get, deadline, attempts=_ATTEMPTS)

    for page in each_page(read, {"prefix": prefix}):
        yield from page.get("items", ())


def _last_bytes(cloud: Cloud, url: str, count: int) -> bytes:
    # Like the rest of the HTTP code, these load at the first call.
    from requests import Request

    from stratiform.cloud.connections import Connections

    headers = {"Authorization": f"Bearer {cloud.token()}", "Range": f"bytes=-{count}"}
    if reason := cloud.access.request_reason:
        headers["X-Goog-Request-Reason"] = reason
    connections = cloud.memo.once("downloads", Connections)
    response = connections.send(Request("GET", url, headers, params={"alt": "media"}), _SECONDS)
    if response.status_code not in (200, 206):
        raise ApiError("GET", url, response.status_code, None, f"{response.reason}.")
    return response.content[-count:]
