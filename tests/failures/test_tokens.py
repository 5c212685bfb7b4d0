"""A token that runs out while Google is still working."""

import json
from datetime import datetime

import pytest
from google.auth import _helpers

from tests.cloud.signing_in import PEM
from tests.failures.test_operations import waits_for_a_create
from tests.support.stub import stub


@pytest.fixture
def minted(life):
    """Signs in with a key, at a token service on loopback. Gives the requests that the service saw."""
    with stub(lambda _: {"access_token": f"minted-{len(seen)}", "expires_in": 3600}) as (url, seen):
        key = {"type": "service_account", "client_email": "a@demo.iam.gserviceaccount.com", "private_key": PEM}
        life.driver.settings["credentials"] = json.dumps(key | {"token_uri": f"{url}/token", "project_id": "demo"})
        yield seen


@waits_for_a_create
@pytest.mark.parametrize("noticed_by", ["the clock", "google"])
def test_a_token_that_expires_in_a_wait_is_refreshed(life, minted, monkeypatch, noticed_by):
    before_expiry = []

    def expire_in_the_first_pause():
        if before_expiry or not life.sandbox.writes():
            return
        before_expiry.append(len(minted))
        life.sandbox.clear_faults()
        if noticed_by == "google":
            life.sandbox.fault(status=401, times=1)
        else:
            monkeypatch.setattr(_helpers, "utcnow", lambda: datetime(2999, 1, 1))

    life.spoil_writes(action="stall_operation")
    life.driver.stop.when = expire_in_the_first_pause
    life.do("create")
    assert len(minted) == before_expiry[0] + 1
    assert (401 in life.statuses()) == (noticed_by == "google")
    assert len(life.sandbox.writes()) == 1
    life.assert_done("create")
