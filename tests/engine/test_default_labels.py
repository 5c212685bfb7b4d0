"""Labels that came from another provider block, on a type whose labels cannot change in place."""

import pytest

from tests.support.driver import Driver

PATH = "/compute/v1/projects/demo/global/instanceTemplates/web"
WEB = {
    "name": "web",
    "machine_type": "e2-small",
    "disk": {"source_image": "debian-cloud/debian-12"},
    "network_interface": {"network": "default"},
    "labels": {"role": "web"},
}


@pytest.fixture
def template(sandbox, driver):
    """It was created with `default_labels`, which the provider now lacks."""
    made = Driver(sandbox.environment, default_labels={"team": "data"}).create("google_compute_instance_template", WEB)
    made.driver = driver
    return made


def test_an_adopted_object_keeps_them(template, sandbox):
    template.private = b""
    sandbox.clear_requests()
    assert "A later replacement would lose default labels: team" in template.converge(WEB).warnings
    assert sandbox.writes() == []
    assert sandbox.api("GET", PATH)["properties"]["labels"]["team"] == "data"


@pytest.mark.parametrize("labels", [{}, {"role": "db"}, {"role": "web", "more": "yes"}])
def test_an_edit_of_its_own_labels_still_replaces_it(template, labels):
    template.private = b""
    assert template.action(WEB | {"labels": labels}) == "replace"


def test_removing_them_from_our_own_provider_block_is_an_edit(template):
    assert template.action(WEB) == "replace"
