"""Images: the public ones, and those that a project makes."""

import re

from stratiform.sandbox.compute.catalogue.images import from_family, public_image, public_images
from stratiform.sandbox.compute.links import global_scope, last, project_of, resolve
from stratiform.sandbox.compute.lists import plain_list, sorted_page
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import GLOBAL, SERVICE, ZONAL
from stratiform.sandbox.core import Json, Request, World


class Images(Resources):
    labelled = True

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if "sourceImage" in body and not old:
            source = find_image(world, body["sourceImage"], name, "sourceImage")
            body |= {"sourceImage": source["selfLink"], "sourceImageId": source["id"]}
            body.setdefault("diskSizeGb", source["diskSizeGb"])
        body.setdefault("diskSizeGb", "10")
        body |= {"status": "READY", "sourceType": "RAW"}

    def require(self, world: World, name: str) -> Json:
        project = project_of(name)
        if not name.endswith(f"/images/family/{last(name)}"):
            return public_image(project, last(name)) or super().require(world, name)
        own = (image for image in self._own(world, project) if image.get("family") == last(name))
        found = from_family(project, last(name)) or max(own, key=lambda image: image["creationTimestamp"], default=None)
        if found is None:
            raise self.missing(name)
        return found

    def _own(self, world: World, project: str) -> list[Json]:
        return [row.body for row in world.store.rows(self.kind, f"projects/{project}/global")]

    def list(self, request: Request) -> Json:
        images = public_images(request.project) + self._own(request.world, request.project)
        return plain_list(request, self.noun, sorted_page(request, images))


IMAGES = Images("image", GLOBAL).serve("create", "get", "list", "delete")


def find_image(world: World, reference: str, user: str, field: str) -> Json:
    # gcloud names a family by its view.
    reference = re.sub(r"zones/[^/]+/imageFamilyViews/", "global/images/family/", reference)
    return IMAGES.find(world, resolve(reference, global_scope(user), "images", field))


@SERVICE.get(f"{GLOBAL}/images/family/{{family}}")
def get_from_family(request: Request) -> Json:
    return IMAGES.require(request.world, request.path)


@SERVICE.get(f"{ZONAL}/imageFamilyViews/{{family}}")
def get_family_view(request: Request) -> Json:
    return {
        "image": IMAGES.require(request.world, f"projects/{request.project}/global/images/family/{request['family']}")
    }
