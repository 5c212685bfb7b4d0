import pytest

from tests.services.instance.world import World


@pytest.fixture
def world(sandbox):
    return World(sandbox)
