"""Whether a VM's boot disk was made from the image that the configuration names.

Google reports the image that a family stood for on the day of the create, so we remember that image's family.
"""

from contextlib import suppress

from stratiform.cloud import ApiError
from stratiform.engine import Lookup, PrivateState
from stratiform.engine.private_state import RESOLVED
from stratiform.schema import Change
from stratiform.schema.spelling import relative
from stratiform.services.compute.images import image_paths, may_be_same_image
from stratiform.services.compute.instance import paths
from stratiform.services.compute.instance.codecs import path_of
from stratiform.services.compute.instance.private import BOOT_IMAGE, Image
from stratiform.values import State, as_text, describe

_ARGUMENT = describe(paths.IMAGE.path)


def remember(lookup: Lookup, state: State, private: PrivateState) -> PrivateState:
    """Record the boot disk's image, and read its family unless that is known."""
    link, image = relative(paths.IMAGE.text(state)), private[BOOT_IMAGE]
    # If the disk could not be read, state has nothing, or the image as it was configured.
    if not paths.PARAMETERS.of(state) or (link and (not link.startswith("projects/") or "/family/" in link)):
        return private
    if image and image["link"] != link:
        # The VM has been given another boot disk, so what the create asked for says nothing about it.
        private = private.set(RESOLVED, {name: text for name, text in private[RESOLVED].items() if name != _ARGUMENT})
    if not image or image["link"] != link:
        image = Image(link=link, family=None)
    if link and image["family"] is None:
        with suppress(ApiError):
            image["family"] = lookup.api.look_up(path_of(link)).get("family", "")
    return private.set(BOOT_IMAGE, image)


def stands_for(lookup: Lookup, change: Change) -> bool | None:
    """Whether the configuration names the stored image or its family. None if the family is not known."""
    stored, wanted = as_text(change.old), as_text(change.new)
    project, asked = as_text(lookup.state["project"]), lookup.private[RESOLVED].get(_ARGUMENT)
    image = lookup.private[BOOT_IMAGE] or Image(link=relative(stored), family=None)
    prefix = f"{image['link'].rpartition('/')[0]}/family/"
    families = [prefix + image["family"]] if image["family"] else []
    # The image may have left its family since, so the family that the create asked for counts too.
    if asked and image["link"] not in (meanings := image_paths(asked, project)):
        families += [path for path in meanings if path.startswith(prefix)]
    if any(may_be_same_image(wanted, name, project) for name in (stored, image["link"], *families)):
        return True
    may_be_its_family = any(path.startswith(prefix) for path in image_paths(wanted, project))
    return None if may_be_its_family and image["family"] is None and not families else False
