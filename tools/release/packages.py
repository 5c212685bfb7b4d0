"""Build the wheel and the source package."""

import subprocess
import sys
import zipfile
from pathlib import Path

from stratiform import __version__
from tools.release.inputs import Package

ROOT = Path(__file__).parents[2]


def build(output, scratch):
    """Returns the wheel, unpacked. Hatchling gives every file the same time, so its packages are reproducible."""
    command = [sys.executable, "-m", "hatchling", "build", "--directory", output]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    [wheel] = output.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch / "wheel")
    return Package("stratiform", __version__, "this release's source package", scratch / "wheel")
