import pytest

from stratiform.services.compute.images import same_image
from stratiform.values import Problem

IMAGE = "google_compute_image"
DEBIAN = {"project": "debian-cloud"}


def test_zones_are_those_of_the_region_in_order(driver):
    state, _ = driver.read("google_compute_zones", {})
    assert state["names"] == [f"us-central1-{letter}" for letter in "abcf"]
    assert driver.read("google_compute_zones", {"region": "US-EAST1"})[0]["names"][0] == "us-east1-b"
    assert driver.read("google_compute_zones", {"status": "down"})[0]["names"] == []


def test_zones_need_a_region(driver):
    driver.settings |= {"region": None, "zone": None}
    with pytest.raises(Problem, match="No region is set"):
        driver.read("google_compute_zones", {})


def test_an_image_is_found_by_family_name_or_filter(driver):
    by_family, _ = driver.read(IMAGE, DEBIAN | {"family": "debian-12"})
    assert by_family["disk_size_gb"] == 10
    assert driver.read(IMAGE, DEBIAN | {"name": by_family["name"]})[0] == by_family
    assert driver.read(IMAGE, DEBIAN | {"filter": 'family = "debian-12"'})[0]["id"] == by_family["id"]


def test_the_most_recent_image_is_chosen_by_time_and_not_by_spelling(driver, monkeypatch):
    images = [
        {"name": "newer", "creationTimestamp": "2026-11-01T01:10:00.000-08:00"},
        {"name": "older", "creationTimestamp": "2026-11-01T01:50:00.000-07:00"},
    ]
    monkeypatch.setattr("stratiform.cloud.Client.send", lambda *_: {"items": images})
    assert driver.read(IMAGE, {"filter": "name:*", "most_recent": True})[0]["name"] == "newer"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"family": "debian-12"}, "set `project` to its publisher's"),
        (DEBIAN | {"filter": 'family = "none"'}, "matches no image"),
        (DEBIAN | {"filter": 'status = "READY"'}, "most_recent = true"),
    ],
)
def test_no_single_image(driver, config, message):
    with pytest.raises(Problem, match=message):
        driver.read(IMAGE, config)


def test_client_config(driver):
    driver.settings |= {"default_labels": {"team": "data"}, "access_token": "secret"}
    state, _ = driver.read("google_client_config", {})
    assert (state["project"], state["zone"], state["access_token"]) == ("demo", "us-central1-a", "secret")
    assert state["default_labels"] == {"team": "data"}


@pytest.mark.parametrize(
    ("wanted", "stored", "same"),
    [
        ("debian-12", "debian-cloud/debian-12-bookworm-v1", True),
        ("debian-cloud/debian-12", "debian-cloud/debian-12-bookworm-v1", True),
        ("debian-cloud/debian-11", "debian-cloud/debian-12-bookworm-v1", False),
        ("mirror/debian-12", "debian-cloud/debian-12-bookworm-v1", False),
        ("debian-12", "debian-cloud/debian-12-bookworm-arm64-v1", False),
        ("family/debian-12-arm64", "debian-cloud/debian-12-bookworm-arm64-v1", True),
        ("ubuntu-2404-lts-amd64", "ubuntu-os-cloud/ubuntu-2404-noble-amd64-v1", True),
        ("ubuntu-2204-lts", "ubuntu-os-cloud/ubuntu-minimal-2204-jammy-v1", False),
        ("windows-sql-cloud/sql-std-2019-win-2019", "windows-sql-cloud/sql-2019-standard-windows-2019-dc-v1", True),
        ("projects/p/global/images/app", "p/app-2", False),
    ],
)
def test_which_spellings_mean_a_disks_image(wanted, stored, same):
    project, name = stored.split("/")
    assert same_image(wanted, f"https://www.googleapis.com/compute/v1/projects/{project}/global/images/{name}") is same
