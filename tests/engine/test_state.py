"""What users have stored keeps opening."""

import json

import pytest

from stratiform.catalog import RESOURCES
from stratiform.engine.private_state import APPLIED, FILLED
from stratiform.plugin.private import dump, load
from stratiform.plugin.upgrade import upgrade
from stratiform.values import Problem

CLUSTER = RESOURCES["google_dataproc_cluster"].resource


def test_private_data_of_format_1_opens_and_keeps_upstreams_keys():
    stored = {"schema_version": "1", "stratiform": {"version": 1, "applied": True, "filled": ["a[0].b"]}}
    data = json.dumps(stored).encode()
    assert (load(data)[APPLIED], load(data)[FILLED]) == (True, ["a[0].b"])
    assert json.loads(dump(load(data), data)) == stored


@pytest.mark.parametrize("stored", [b"", b"null", b"{}"])
def test_no_private_data(stored):
    assert dump(load(stored), stored) == b""


def test_newer_formats_are_refused():
    with pytest.raises(Problem, match="newer Stratiform"):
        load(b'{"stratiform": {"version": 2}}')
    with pytest.raises(Problem, match="newer provider"):
        upgrade(CLUSTER, 2, {})


def test_an_upgrade_adds_missing_keys_and_drops_unknown_ones():
    stored = {
        "name": "etl",
        "gone": 1,
        "labels": {"goog-dataproc-location": "x", "team": "data"},
        "cluster_config": [{"gone": 1}],
    }
    state = upgrade(CLUSTER, 0, stored)
    assert state.keys() == CLUSTER.blank().keys()
    assert (state["labels"], state["effective_labels"]) == ({"team": "data"}, stored["labels"])
    assert state["cluster_config"][0]["secondary_worker_config"] == []
    assert "gone" not in state["cluster_config"][0]
