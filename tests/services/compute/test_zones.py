import pytest

from stratiform.values import Problem


def test_zones_are_those_of_the_region_in_order(driver):
    state, _ = driver.read("google_compute_zones", {})
    assert state["names"] == [f"us-central1-{letter}" for letter in "abcf"]
    assert driver.read("google_compute_zones", {"region": "US-EAST1"})[0]["names"][0] == "us-east1-b"
    assert driver.read("google_compute_zones", {"status": "down"})[0]["names"] == []


def test_zones_need_a_region(driver):
    driver.settings |= {"region": None, "zone": None}
    with pytest.raises(Problem, match="No region is set"):
        driver.read("google_compute_zones", {})
