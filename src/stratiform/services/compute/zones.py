"""The data source google_compute_zones."""

from stratiform.cloud import path_to
from stratiform.engine import Reader, Session
from stratiform.schema import SERVER, Declaration, project, strings, text
from stratiform.schema.codecs import SHORT_NAME
from stratiform.schema.spelling import last_segment
from stratiform.services.compute.common import own_or_providers
from stratiform.values import State

# fmt: off
ZONES = Declaration("google_compute_zones", "The zones of a region.", [
    project(),
    text("region", "The region. Defaults to the provider's.", codec=SHORT_NAME),
    text("status", "Only zones in this state.", choices=("UP", "DOWN")),
    strings("names", "The zones, in alphabetical order.", output=True),
    text("id", "`projects/{project}/regions/{region}`", default=SERVER),
])
# fmt: on


class Zones(Reader):
    declaration = ZONES

    def read(self, session: Session, config: State) -> State:
        where = {name: own_or_providers(session, config, name) for name in ("project", "region")}
        zones = session.client("compute").items(path_to("projects/{project}/zones", where))
        names = [
            zone["name"]
            for zone in zones
            if last_segment(zone.get("region", "")) == where["region"]
            and (not config["status"] or zone.get("status") == config["status"])
        ]
        return State({**where, "names": sorted(names), "id": "projects/{project}/regions/{region}".format_map(where)})
