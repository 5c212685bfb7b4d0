"""Data sources and ephemeral resources: things that are only read."""

from typing import ClassVar

from stratiform.engine.call import Call
from stratiform.engine.data_sources import Reader
from stratiform.engine.handler import Handler
from stratiform.engine.identity import locate
from stratiform.engine.lifecycle import default_local_arguments, observe
from stratiform.engine.private import Private
from stratiform.engine.session import Session
from stratiform.values import Problem, State


class Twin(Reader):
    """The data source of a resource type, declared with `as_data_source`."""

    handler: ClassVar[Handler]

    def read(self, session: Session, config: State) -> State:
        resource = self.handler.resource
        given = {name: value for name, value in config.items() if value and name in resource.by_path}
        where = locate(resource, session.provider.settings, given)
        call = Call(self.handler, session.provider, "look up", where, Private())
        call.diagnostics = session.diagnostics
        live = self.handler.fetch(call)
        if live is None:
            raise Problem("Not found", f"{where['id']} does not exist.")
        state = observe(call, live, None)
        default_local_arguments(call, state)
        if "effective_labels" in state:
            state["labels"] = state["terraform_labels"] = state["effective_labels"]
        return state
