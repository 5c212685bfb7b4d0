import pytest

from tests.services.compute.instance.world import World


@pytest.fixture
def world(sandbox):
    return World(sandbox)
