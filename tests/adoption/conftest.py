import pytest

from tests.adoption.project import Project


@pytest.fixture
def project(tmp_path):
    return lambda files, **options: Project(tmp_path, files, **options)
