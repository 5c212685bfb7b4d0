"""Where the release's files are."""

from stratiform import __version__
from tests.support.workspace import ROOT

DIST = ROOT / "dist"


def zip_of(platform):
    return DIST / f"terraform-provider-stratiform_{__version__}_{platform.name}.zip"
