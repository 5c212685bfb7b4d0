"""Whether a VM's boot disk was made from the image that the configuration names.

Google reports the image that a family stood for on the day of the create, so two private keys fill the gap.

| Private key | Meaning |
|---|---|
| `resolved` | By path, the image or the reserved address that the create asked for |
| `image` | The `link` of the image that it became, and its `family`: "" for none, and null if it could not be read |
"""

from contextlib import suppress
from urllib.parse import quote

from stratiform.cloud import ApiError
from stratiform.engine import Call, Plan
from stratiform.engine.diff import carry
from stratiform.schema.spelling import relative
from stratiform.services.compute.images import image_paths, may_be_same_image
from stratiform.values import State, describe, lookup

IMAGE = ("boot_disk", 0, "initialize_params", 0, "image")


def remember_image(call: Call, link: str) -> None:
    """Record the boot disk's image, and read its family unless that is known."""
    link = relative(link)
    image = call.private.setdefault("image", {"link": link, "family": None})
    if image["link"] != link:
        # The VM has been given another boot disk, so what the create asked for says nothing about it.
        call.private.get("resolved", {}).pop(describe(IMAGE), None)
        image.update(link=link, family=None)
    if link and image["family"] is None:
        with suppress(ApiError):
            image["family"] = call.api.look_up(quote(link, safe="/:")).get("family", "")


def keep_same_image(plan: Plan, prior: State) -> None:
    """Keep the stored image if the configuration names it or its family, or if that cannot be ruled out."""
    wanted, stored, project = lookup(plan.config, IMAGE), lookup(prior, IMAGE), prior["project"]
    if not (wanted and stored and isinstance(wanted, str)):
        return
    asked = plan.private.get("resolved", {}).get(describe(IMAGE))
    image = plan.private.get("image", {"link": relative(stored), "family": None})
    families = f"{image['link'].rpartition('/')[0]}/family/"
    names = [stored, image["link"], image["family"] and families + image["family"]]
    # The image may have left its family since, so the family that the create asked for counts too.
    if asked and image["link"] not in (paths := image_paths(asked, project)):
        names += [path for path in paths if path.startswith(families)]
    if wanted == asked or any(name and may_be_same_image(wanted, name, project) for name in names):
        carry(prior, plan.planned, IMAGE)
    elif not asked and image["family"] is None and any(p.startswith(families) for p in image_paths(wanted, project)):
        carry(prior, plan.planned, IMAGE)
        plan.private.setdefault("resolved", {})[describe(IMAGE)] = wanted
        detail = (
            f"The disk was made from {image['link']}, which is deleted or cannot be read (`compute.images.get`). "
            f'It is taken to be of the family "{wanted}". To rebuild the VM from that, apply with `-replace`.'
        )
        plan.diagnostics.warn("The boot image cannot be checked", detail, IMAGE)
