import pytest

from stratiform.values import Problem

IMAGE = "google_compute_image"
DEBIAN = {"project": "debian-cloud"}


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
