import pytest

from tests.sandbox.compute.client import Compute


@pytest.fixture
def compute(sandbox):
    return Compute(sandbox)


@pytest.fixture
def beta(sandbox):
    return Compute(sandbox, "beta")
