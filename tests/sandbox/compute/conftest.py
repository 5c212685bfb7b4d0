import pytest

from tests.sandbox.compute.client import Compute


@pytest.fixture
def compute(sandbox):
    return Compute(sandbox)
