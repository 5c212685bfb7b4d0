"""What a type's code reads the cloud with. It writes only by returning steps."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from copy import copy
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from stratiform.cloud import ApiError, Client, Deadline, operations, path_to, writes
from stratiform.cloud.background import in_background
from stratiform.engine import beta, storage
from stratiform.engine.identity import place_of
from stratiform.engine.private_state import PrivateState
from stratiform.engine.provider import Provider
from stratiform.schema import Method, Resource
from stratiform.values import UNKNOWN, Diagnostics, Json, Problem, State


class Purpose(Enum):
    """Why an object is read."""

    REFRESH = auto()
    DATA_SOURCE = auto()
    PLAN = auto()
    """To check a plan."""
    PROGRESS = auto()
    """To see how far a write has got."""
    CREATED = auto()
    """To complete the state of a create that has succeeded."""
    UPDATED = auto()


class Session:
    """One command's access to the cloud, and the diagnostics that it has gathered."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.diagnostics = Diagnostics()
        self.deadline: Deadline | None = None
        self._read_ahead: dict[str, Future[Json | None]] = {}

    @property
    def project(self) -> str | None:
        """The project that pays for the calls under `user_project_override`. Only a resource has one."""
        return None

    def client(self, service: str) -> Client:
        return self.provider.cloud.client(service, self.deadline, self.project)

    def end_of_objects(self, prefix: str, size: int) -> bytes:
        """The last bytes of the Cloud Storage objects whose gs:// URLs have this prefix, joined in order of name."""
        return storage.read_end(self.provider.cloud, prefix, size, self.project)


class Lookup(Session):
    """A session for one resource. Its diagnostics go to the session that it was made from."""

    def __init__(
        self,
        session: Session,
        resource: Resource,
        purpose: Purpose,
        state: State,
        private: PrivateState,
        prior: State | None = None,
    ) -> None:
        super().__init__(session.provider)
        self.diagnostics, self.deadline = session.diagnostics, session.deadline
        self._read_ahead = session._read_ahead
        self.resource = resource
        self.purpose = purpose
        self.state = state
        """As planned during a plan, a create or an update, and otherwise as stored."""
        self.private = private
        self.prior = prior
        """As stored before this command, or None if nothing was."""
        self.beta = purpose is not Purpose.DATA_SOURCE and beta.is_selected(resource, state, private)
        """Whether `api` is the beta API."""
        self.listed: Json | None = None
        """The object as `fetch_all` gave it, if it came from there."""

    @property
    def project(self) -> str | None:
        """None while it is unknown."""
        return None if self.state.get("project") is UNKNOWN else self.place.get("project")

    @property
    def place(self) -> Mapping[str, str]:
        return place_of(self.provider.settings, self.state)

    @property
    def api(self) -> Client:
        client = self.client(self.resource.service)
        return client.beta() if self.beta else client

    @property
    def path(self) -> str:
        return path_to(self.resource.path, self.state)

    def find(self, path: str, listed_as: str = "", listed_by: str = "{name}") -> Json | None:
        """An object of the resource's service. A refresh may take it from a list that it shares with others."""
        if path in self._read_ahead:
            return self._read_ahead.pop(path).result()
        if listed_as and self.purpose is Purpose.REFRESH:
            return self.api.find_shared(path, listed_as, listed_by)
        return self.api.find(path)

    def read_ahead(self, path: str, listed_as: str) -> None:
        """Start reading an object that this refresh will probably `find`. Any failure is raised there."""
        if not self.api.is_listed(path):
            self._read_ahead[path] = in_background(partial(self.api.find_shared, path, listed_as))

    def check_together(self, *checks: Callable[["Lookup"], object]) -> None:
        """Run checks at the same time, and add their diagnostics in order. An ApiError ends only its own check."""

        def run(check: Callable[["Lookup"], object]) -> Diagnostics:
            own = copy(self)
            own.diagnostics = Diagnostics()
            with suppress(ApiError):
                check(own)
            return own.diagnostics

        for found in [in_background(partial(run, check)) for check in checks]:
            self.diagnostics += found.result()

    def path_of(self, method: Method, target: str = "") -> str:
        """Where a method is sent for this object, or for the one at `target`."""
        own = target or (self.path if method.path.startswith(("{self}", "{parent}")) else "")
        for placeholder, path in (("{self}", own), ("{parent}", own.rpartition("/")[0])):
            if method.path.startswith(placeholder):
                return path + path_to(method.path.removeprefix(placeholder), self.state)
        return path_to(method.path, self.state)

    def ask(self, method: Method, body: Json) -> Json:
        """Call a method that changes nothing but answers with an operation, and return that once it has ended."""
        path = self.path_of(method)
        operation = operations.operation_in(self.api.ask(method.http, path, body), method.response, path)
        if operation is None:
            raise Problem("Google did not answer", f"{method.http} {path} should have named an operation.")
        return writes.finish(self.api, operation, None)

    def polling(self, service: str, seconds: float) -> Iterator[Client]:
        """A client for each look at something that is about to appear, until the time is up."""
        client = self.client(service)
        client.deadline = client.deadline.within(seconds)
        return (client.briefly() for _ in operations.rounds(client))

    @contextmanager
    def related(self, what: str, permission: str, *, essential: bool = False) -> Iterator[None]:
        """For reading another API's attributes. If that fails, it warns, or fails too if they are `essential`."""
        try:
            yield
        except ApiError as error:
            need = f"Reading them needs the permission {permission}."
            if essential:
                raise Problem(f"Could not read {what}", f"{error.detail}\n\n{need}") from None
            self.diagnostics.warn(f"Could not read {what}", f"{error.detail}\n\nAny previous values are kept. {need}")


class Reading(NamedTuple):
    """What a state is being made from."""

    live: Json
    before: State | None
    """The state that supplied what Google does not report: the planned one after a write, or else the stored one."""
    prior: State | None
    private: PrivateState
    purpose: Purpose
