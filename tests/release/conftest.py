"""These tests read dist/, which `make test-release` builds first."""

import functools
import zipfile
from pathlib import Path

import pytest

from tests.release.built import DIST, zip_of


@pytest.fixture(scope="session", autouse=True)
def _built():
    assert (DIST / "SHA256SUMS").exists(), "run `make test-release`"


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """Gives the directory of a platform's zip, with its files' modes."""

    @functools.cache
    def unpack(platform):
        directory = tmp_path_factory.mktemp(platform.name)
        with zipfile.ZipFile(zip_of(platform)) as archive:
            for entry in archive.infolist():
                Path(archive.extract(entry, directory)).chmod(entry.external_attr >> 16)
        return directory

    return unpack
