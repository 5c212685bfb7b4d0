import pytest

from tests.sandbox.compute.client import ZONE, boot_disk


def test_regions_and_zones_agree(compute):
    zones = compute.get("regions/europe-west1")["zones"]
    assert [zone[-1] for zone in zones] == ["b", "c", "d"]
    listed = compute.get("zones", filter="region eq .*/europe-west1")["items"]
    assert [zone["selfLink"] for zone in listed] == zones
    assert compute.refusal("GET", "zones/europe-west1-a").status == 404
    assert compute.refusal("GET", "zones/europe-west1-a/instances").status == 404


def test_machine_types(compute):
    sizes = {"n1-standard-4": (4, 15360), "custom-6-6144": (6, 6144), "n2-custom-2-65536-ext": (2, 65536)}
    for name, size in sizes.items():
        machine = compute.get(f"{ZONE}/machineTypes/{name}")
        assert (machine["guestCpus"], machine["memoryMb"]) == size
    for name in ("n1-standard-3", "custom-3-3072", "custom-2-2000", "n2-custom-2-65536", "c2-custom-4-8192"):
        assert compute.refusal("GET", f"{ZONE}/machineTypes/{name}").status == 404
    built_in = compute.get(f"{ZONE}/machineTypes/g2-standard-24")["accelerators"]
    assert built_in == [{"guestAcceleratorType": "nvidia-l4", "guestAcceleratorCount": 2}]


@pytest.mark.parametrize("path", ["acceleratorTypes/nvidia-l4", "machineTypes/g2-standard-4"])
def test_an_aggregated_list_names_the_zones_that_have_it(compute, path):
    collection, name = path.split("/")
    zones = compute.get(f"aggregated/{collection}", filter=f"name = {name}")["items"]
    assert ZONE in zones
    assert "zones/us-central1-f" not in zones
    assert compute.refusal("GET", f"zones/us-central1-f/{path}").status == 404


def test_aggregated_pages_neither_skip_nor_repeat(compute):
    def links(page):
        return [item["selfLink"] for scope in page["items"].values() for item in scope["diskTypes"]]

    first = compute.get("aggregated/diskTypes", maxResults=7)
    second = compute.get("aggregated/diskTypes", maxResults=7, pageToken=first["nextPageToken"])
    assert links(first) + links(second) == links(compute.get("aggregated/diskTypes", maxResults=14))


def test_images(compute):
    public = "projects/debian-cloud/global/images"
    image = compute.get(f"{public}/family/debian-12")
    assert compute.get(f"{public}/{image['name']}") == image
    assert image["name"] in compute.names(public)
    assert compute.get(f"{public}/debian-12-bookworm-v20240110")["family"] == "debian-12"
    assert compute.refusal("GET", f"{public}/debian-12").status == 404
    assert compute.refusal("GET", "global/images/family/debian-12").status == 404

    own = compute.post("global/images", {"name": "base-1", "family": "base", "sourceImage": image["selfLink"]})
    assert compute.get("global/images/family/base") == own


def test_a_family_view_is_a_source_image(compute):
    view = "projects/debian-cloud/zones/-/imageFamilyViews/debian-12"
    compute.vm("vm", disks=[boot_disk(sourceImage=view)])
    assert compute.get(f"{ZONE}/disks/vm")["sourceImage"] == compute.get(view)["image"]["selfLink"]
