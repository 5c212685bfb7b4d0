"""The data source google_client_config."""

from stratiform.engine import Reader, Session
from stratiform.schema import Declaration, mapping, text
from stratiform.values import Problem, State, known

# fmt: off
CLIENT_CONFIG = Declaration("google_client_config", "The provider's own settings, and its access token.", [
    text("project", "The default project.", output=True),
    text("region", "The default region.", output=True),
    text("zone", "The default zone.", output=True),
    mapping("default_labels", "The labels that every resource gets.", output=True),
    text("access_token", "A token of the provider's identity. It is written to state.", output=True, sensitive=True),
    text("id", "The project, region and zone together.", output=True),
])
# fmt: on


class ClientConfig(Reader):
    declaration = CLIENT_CONFIG

    def read(self, session: Session, config: State) -> State:
        settings = session.provider.settings
        state = {name: settings[name] for name in ("project", "region", "zone", "default_labels")}
        if not known(state):
            detail = "Its project, region, zone or default labels depend on something that is not applied yet."
            raise Problem("The provider's configuration is not known yet", detail)
        parts = {name: value or "" for name, value in state.items()}
        object_id = "projects/{project}/regions/{region}/zones/{zone}".format_map(parts)
        return State({**state, "access_token": session.provider.cloud.token(), "id": object_id})
