"""The data source google_compute_image."""

from stratiform.cloud import path_to
from stratiform.engine import Reader, Session
from stratiform.engine.decode import decode
from stratiform.schema import SERVER, Declaration, flag, integer, mapping, project, strings, text
from stratiform.schema.codecs import SHORT_NAME
from stratiform.schema.rules import exactly_one
from stratiform.schema.spelling import instant
from stratiform.services.compute.common import SELF_LINK, own_or_providers
from stratiform.values import Json, Problem, State, amended

_IMAGES = "projects/{project}/global/images"

# fmt: off
IMAGE = Declaration("google_compute_image", "One disk image.", [
    project(),
    text("name", "Find it by its name.", default=SERVER, codec=SHORT_NAME),
    text("family", "Find the newest image of this family that is not deprecated.", default=SERVER, codec=SHORT_NAME),
    text("filter", "Find it with a filter of Compute's list call.", api=None),
    flag("most_recent", "Take the newest when the filter matches several, rather than fail.", api=None),
    text("description", "Its publisher's note.", output=True),
    text("status", "Whether it is READY for use.", output=True),
    text("creation_timestamp", "When it was made.", output=True),
    text("image_id", "Its numeric id.", api="id", output=True),
    integer("archive_size_bytes", "Its compressed size.", output=True),
    integer("disk_size_gb", "The size of a disk made from it.", output=True),
    mapping("labels", "Its labels.", output=True),
    text("label_fingerprint", "A hash of those.", output=True),
    strings("licenses", "The URLs of its licences.", output=True),
    text("image_encryption_key_sha256", "A hash of the customer's key that protects it.",
         api="imageEncryptionKey.sha256", output=True),
    text("source_disk", "The disk that it was made from.", output=True),
    text("source_disk_id", "Google's number for that disk.", output=True),
    text("source_disk_encryption_key_sha256", "A hash of the customer's key that protects that disk.",
         api="sourceDiskEncryptionKey.sha256", output=True),
    text("source_image_id", "Google's number for the image that it was made from.", output=True),
    SELF_LINK,
    text("id", "`projects/{project}/global/images/{name}`", api=None, default=SERVER),
], rules=(exactly_one("name", "family", "filter"),))
# fmt: on


class Image(Reader):
    declaration = IMAGE

    def read(self, session: Session, config: State) -> State:
        where = amended(config, project=own_or_providers(session, config, "project"))
        image = _by_filter(session, where) if config["filter"] else _by_name_or_family(session, where)
        state = decode(IMAGE.fields, image, None)
        state.update(project=where["project"], filter=config["filter"], most_recent=bool(config["most_recent"]))
        return amended(state, id=f"{_IMAGES}/{{name}}".format_map(state))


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
