"""Data sources and ephemeral resources: things that are only read."""

from typing import ClassVar

from stratiform.engine.identity import locate
from stratiform.engine.labels import show_all_labels
from stratiform.engine.private_state import PrivateState
from stratiform.engine.reading import default_local_arguments, observe
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Session
from stratiform.schema import Declaration
from stratiform.values import Problem, State


class Reader:
    declaration: ClassVar[Declaration]

    def read(self, session: Session, config: State) -> State:
        """The attributes to add to the clean configuration."""
        raise NotImplementedError


class ResourceReader(Reader):
    """The data source of a resource type, declared with `as_data_source`."""

    kind: ClassVar[ResourceType]

    def read(self, session: Session, config: State) -> State:
        resource, settings = self.kind.resource, session.provider.settings
        given = State({name: value for name, value in config.items() if value and name in resource.by_path})
        lookup = Lookup(session, resource, Purpose.DATA_SOURCE, locate(resource, settings, given), PrivateState())
        live = self.kind.fetch(lookup)
        if live is None:
            raise Problem("Not found", f"{lookup.state['id']} does not exist.")
        state, _ = observe(self.kind, lookup, live)
        default_local_arguments(resource, settings, state)
        show_all_labels(state)
        return state
