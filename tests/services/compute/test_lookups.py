import pytest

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
