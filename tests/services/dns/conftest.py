import pytest

from tests.services.dns.zone import LiveZone


@pytest.fixture
def zone(sandbox):
    """The zone `data`, for data.example."""
    return LiveZone.create(sandbox, "data", "data.example.")
