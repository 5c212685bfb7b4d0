"""Calls to one API within one time limit, and what all of a run's calls share."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from typing import TYPE_CHECKING, Any

from stratiform.cloud.access import Access
from stratiform.cloud.deadline import Deadline
from stratiform.cloud.errors import ApiError
from stratiform.cloud.paging import each_page
from stratiform.cloud.retry import with_retries
from stratiform.cloud.services import SERVICES, base_url
from stratiform.cloud.shared import Memo, SharedLists
from stratiform.values import Json

if TYPE_CHECKING:
    from stratiform.cloud.transport import Transport

Query = Mapping[str, Any] | None
_READ_ATTEMPTS, _BRIEF_ATTEMPTS, _BRIEF_SECONDS = 8, 3, 20


class Cloud:
    def __init__(self, access: Access, stop: threading.Event | None = None) -> None:
        self.access = access
        self.stop = stop or threading.Event()
        self.lists = SharedLists()
        self.memo = Memo()

    @property
    def transport(self) -> Transport:
        def connect() -> Transport:
            from stratiform.cloud.transport import Transport

            return Transport(self.access)

        return self.memo.once("transport", connect)

    def token(self) -> str:
        """The caller's own access token."""
        deadline = Deadline(self.access.request_timeout, self.stop)
        return with_retries(self.transport.tokens.current, deadline, attempts=_READ_ATTEMPTS)

    def client(self, service: str, deadline: Deadline | None = None, project: str | None = None) -> Client:
        """`project` is that of the resource that the calls are for. It pays for them under `user_project_override`."""
        deadline = deadline or Deadline(self.access.request_timeout, self.stop)
        return Client(self, service, deadline, _READ_ATTEMPTS, project)


class Client:
    def __init__(self, cloud: Cloud, service: str, deadline: Deadline, attempts: int, project: str | None) -> None:
        self.cloud = cloud
        self.name = service
        self.service = SERVICES[service]
        self.deadline = deadline
        self.project = project
        self._attempts = attempts
        self._base = base_url(service, cloud.access.endpoints.get(service))

    def briefly(self, attempts: int = _BRIEF_ATTEMPTS) -> Client:
        """For reads that we can do without. They get a little time even when this client has none left."""
        seconds = min(_BRIEF_SECONDS, self.cloud.access.request_timeout)
        brief = copy(self)
        brief.deadline, brief._attempts = Deadline(seconds, self.cloud.stop), attempts
        return brief

    def beta(self) -> Client:
        """The same client, for the service's beta API."""
        beta = copy(self)
        beta._base = base_url(self.name, self._base, beta=True)
        return beta

    def send(self, method: str, path: str, body: Json | None = None, query: Query = None, timeout: float = 0) -> Json:
        """One attempt."""
        timeout = timeout or min(self.cloud.access.request_timeout, max(self.deadline.remaining, 1))
        return self.cloud.transport.exchange(method, self._base + path, query or {}, body, timeout, self.project)

    def ask(self, method: str, path: str, body: Json | None = None, query: Query = None) -> Json:
        """A call that changes nothing, and so is safe to repeat."""
        return with_retries(lambda: self.send(method, path, body, query), self.deadline, attempts=self._attempts)

    def get(self, path: str, query: Query = None) -> Json:
        return self.ask("GET", path, query=query)

    def find(self, path: str, query: Query = None) -> Json | None:
        """The object, or None if Google says that there is none."""
        try:
            found = self.get(path, query)
        except ApiError as error:
            if error.not_found:
                return None
            raise
        if not found:
            raise ApiError("GET", self._base + path, 200, None, "the reply was empty.")
        return found

    def pages(self, path: str, key: str, query: Query = None) -> Iterator[list[Json]]:
        for page in each_page(lambda paged: self.get(path, paged), query or {}):
            yield page.get(key) or []

    def items(self, path: str, key: str = "items", query: Query = None) -> list[Json]:
        return [item for page in self.pages(path, key, query) for item in page]

    def find_shared(self, path: str, key: str = "items", listed_by: str = "{name}") -> Json | None:
        """Like `find`, but when many objects of a collection are read, one list answers for them all.

        `listed_by` spells the end of the path with the fields of an item. An item may give a whole path for a name.
        """
        collection, *name = path.rsplit("/", listed_by.count("/") + 1)

        def name_of(item: Json) -> str:
            return re.sub(r"\{(\w+)\}", lambda field: re.sub("^projects/.*/", "", str(item.get(field[1]))), listed_by)

        def by_name(page: Json) -> dict[str, Json]:
            return {name_of(item): item for item in page.get(key) or ()}

        return self._from_shared_list(collection, {}, by_name, "/".join(name)) or self.find(path)

    def is_listed(self, path: str) -> bool:
        """Whether a shared list has this object, so that `find_shared` would probably send no request."""
        collection, _, name = path.rpartition("/")
        return self.cloud.lists.holds(self._list_key(collection, {}), name)

    def shared_group(self, path: str, query: Query, group_of: Callable[[Json], str], group: str) -> list[Json]:
        """One group's items, when many groups are read from one list. Any may be missing: the caller must check."""

        def by_group(page: Json) -> dict[str, Json]:
            groups: dict[str, Json] = {}
            for item in page.get("items") or ():
                groups.setdefault(group_of(item), Json({"items": []}))["items"].append(item)
            return groups

        found = self._from_shared_list(path, query or {}, by_group, group)
        return found["items"] if found else []

    def _from_shared_list(
        self, path: str, query: Mapping[str, Any], index: Callable[[Json], dict[str, Json]], name: str
    ) -> Json | None:
        """`index` gives what a page holds, by name. Each page may be read by another caller, so its token is kept."""

        def read(token: str | None) -> tuple[dict[str, Json], str | None]:
            page = self.briefly().get(path, {**query, "pageToken": token} if token else query)
            return index(page), page.get("nextPageToken")

        return self.cloud.lists.find(self._list_key(path, query), name, read)

    def _list_key(self, path: str, query: Mapping[str, Any]) -> str:
        return repr((self._base, path, query))

    def look_up(self, path: str, query: Query = None, *, body: Json | None = None, key: str = "") -> Any:
        """A read that is made once in a run, for advice: a POST with `body`, a whole list with `key`.

        A failure is remembered too, and raised to each caller.
        """
        brief = self.briefly()

        def read() -> Any:
            return (
                brief.items(path, key, query)
                if key
                else brief.ask("GET" if body is None else "POST", path, body, query)
            )

        return self.cloud.memo.once(repr((self._base, path, query, body)), read)
