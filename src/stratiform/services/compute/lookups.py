"""The data sources google_compute_zones, google_compute_image and google_client_config."""

from stratiform.cloud import path_to
from stratiform.engine import Reader, Session
from stratiform.engine.decode import decode
from stratiform.schema import SERVER, Declaration, flag, integer, mapping, project, strings, text
from stratiform.schema.codecs import SHORT_NAME
from stratiform.schema.rules import exactly_one
from stratiform.schema.spelling import instant, last_segment
from stratiform.services.compute.common import SELF_LINK
from stratiform.values import Json, Problem, State, known

_IMAGES = "projects/{project}/global/images"

# fmt: off
ZONES = Declaration("google_compute_zones", "The zones of a region.", [
    project(),
    text("region", "The region. Defaults to the provider's.", codec=SHORT_NAME),
    text("status", "Only zones in this state.", choices=("UP", "DOWN")),
    strings("names", "The zones, in alphabetical order.", output=True),
    text("id", "`projects/{project}/regions/{region}`", default=SERVER),
])

IMAGE = Declaration("google_compute_image", "One disk image.", [
    project(),
    text("name", "Find it by its name.", default=SERVER, codec=SHORT_NAME),
    text("family", "Find the newest image of this family that is not deprecated.", default=SERVER, codec=SHORT_NAME),
    text("filter", "Find it with a filter of Compute's list call.", api=None),
    flag("most_recent", "Take the newest when the filter matches several, rather than fail.", api=None),
    text("description", "Its publisher's note.", output=True),
    text("status", "Whether it is READY for use.", output=True),
    text("creation_timestamp", "When it was made.", output=True),
    text("image_id", "Google's number for it.", api="id", output=True),
    integer("archive_size_bytes", "Its compressed size.", output=True),
    integer("disk_size_gb", "The size of a disk made from it.", output=True),
    mapping("labels", "Its labels.", output=True),
    text("label_fingerprint", "A hash of those.", output=True),
    strings("licenses", "The URLs of its licences.", output=True),
    text("image_encryption_key_sha256", "A hash of the customer's key that protects it.", api="imageEncryptionKey.sha256", output=True),
    text("source_disk", "The disk that it was made from.", output=True),
    text("source_disk_id", "Google's number for that disk.", output=True),
    text("source_disk_encryption_key_sha256", "A hash of the customer's key that protects that disk.", api="sourceDiskEncryptionKey.sha256", output=True),
    text("source_image_id", "Google's number for the image that it was made from.", output=True),
    SELF_LINK,
    text("id", "`projects/{project}/global/images/{name}`", api=None, default=SERVER),
], rules=(exactly_one("name", "family", "filter"),))

CLIENT_CONFIG = Declaration("google_client_config", "The provider's own settings, and its access token.", [
    text("project", "The default project.", output=True),
    text("region", "The default region.", output=True),
    text("zone", "The default zone.", output=True),
    mapping("default_labels", "The labels that every resource gets.", output=True),
    text("access_token", "A token of the provider's identity. It is written to state.", output=True, sensitive=True),
    text("id", "The project, region and zone together.", output=True),
])
# fmt: on


def _own_or_providers(session: Session, config: State, name: str) -> str:
    value = config[name] or session.provider.settings[name]
    if not value or not known(value):
        raise Problem(f"No {name} is set", f"Set `{name}` on the data source or on the stratiform provider.", (name,))
    return str(value)


class Zones(Reader):
    declaration = ZONES

    def read(self, session: Session, config: State) -> State:
        where = {name: _own_or_providers(session, config, name) for name in ("project", "region")}
        zones = session.client("compute").items(path_to("projects/{project}/zones", where))
        names = [
            zone["name"]
            for zone in zones
            if last_segment(zone.get("region", "")) == where["region"]
            and (not config["status"] or zone.get("status") == config["status"])
        ]
        return where | {"names": sorted(names), "id": "projects/{project}/regions/{region}".format_map(where)}


class Image(Reader):
    declaration = IMAGE

    def read(self, session: Session, config: State) -> State:
        where = config | {"project": _own_or_providers(session, config, "project")}
        image = _by_filter(session, where) if config["filter"] else _by_name_or_family(session, where)
        state = decode(IMAGE.fields, image, None)
        state |= {"project": where["project"], "filter": config["filter"], "most_recent": bool(config["most_recent"])}
        return state | {"id": f"{_IMAGES}/{{name}}".format_map(state)}


def _by_name_or_family(session: Session, where: State) -> Json:
    by = "name" if where["name"] else "family"
    image = session.client("compute").find(
        path_to(_IMAGES + ("/{name}" if where["name"] else "/family/{family}"), where)
    )
    if image is None:
        detail = (
            f'The project {where["project"]} has no image with the {by} "{where[by]}". '
            "For a public image, set `project` to its publisher's, such as debian-cloud."
        )
        raise Problem("Image not found", detail, (by,))
    return image


def _by_filter(session: Session, where: State) -> Json:
    images = session.client("compute").items(path_to(_IMAGES, where), query={"filter": where["filter"]})
    if not images:
        raise Problem("Image not found", f"The filter matches no image in {where['project']}.", ("filter",))
    if len(images) > 1 and not where["most_recent"]:
        detail = f"The filter matches {len(images)} images. Narrow it, or set `most_recent = true`."
        raise Problem("More than one image matches", detail, ("filter",))
    return max(images, key=_made_at)


def _made_at(image: Json) -> float:
    moment = instant(image.get("creationTimestamp", ""))
    return moment.timestamp() if moment else 0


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
        return state | {"access_token": session.provider.cloud.token(), "id": object_id}
