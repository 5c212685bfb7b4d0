"""Pin the development dependencies in constraints.txt, and each platform's packages in tools/release/pins.

`python -m tools.pins` keeps every pin that pyproject.toml still allows. With `--upgrade` it takes the newest versions.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import rattler
from packaging.requirements import Requirement

from tools.release.inputs import CHANNEL, download_wheels, sha256
from tools.release.platforms import GLIBC, MACOS, PLATFORMS, PYTHON

ROOT = Path(__file__).parents[1]
CONSTRAINTS = ROOT / "constraints.txt"
HEADER = "# Written by `make pins`.\n"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# The dependencies that the plugin imports. The others are for the commands and the sandbox.
PLUGIN = {"certifi", "cryptography", "google-auth", "h2", "msgpack", "protobuf", "requests", "truststore"}
# The conda packages that a zip takes files from.
BUNDLED = ("python", "openssl", "libzlib", "libffi", "libexpat", "libgcc", "libstdcxx", "sysroot_")


def resolve(requirements, output, *options):
    """uv prefers the versions that `output` already holds."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": MACOS}
    subprocess.run(
        [*command, f"--output-file={output}", *options],
        input="\n".join(requirements),
        env=environment,
        text=True,
        check=True,
    )
    return output.read_text()


def pin_development(upgrade):
    requirements = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]]
    oldest = PROJECT["requires-python"].removeprefix(">=")
    options = ["--universal", f"--python-version={oldest}", *(["--upgrade"] if upgrade else [])]
    CONSTRAINTS.write_text(HEADER + resolve(requirements, CONSTRAINTS, *options))


def wheel_pins(platform):
    """The versions that the tests run with, wherever the platform has a wheel of them."""
    requirements = [each for each in PROJECT["dependencies"] if Requirement(each).name in PLUGIN]
    options = [f"--python-version={PYTHON}", f"--python-platform={platform.uv}", "--only-binary=:all:"]
    with tempfile.TemporaryDirectory() as scratch:
        versions = resolve(requirements, Path(shutil.copy(CONSTRAINTS, scratch)), *options)
        wheels = download_wheels(versions.split(), platform.wheel_tags, Path(scratch))
        return {wheel.name: sha256(wheel) for wheel in wheels}


def conda_pins(platform):
    specs, system = [f"python {PYTHON}.* *_cpython"], {"__unix": "0", "__osx": MACOS}
    if platform.os == "linux":
        specs += ["libstdcxx", f"sysroot_{platform.conda} {GLIBC}.*"]
        system = {"__unix": "0", "__linux": "99", "__glibc": GLIBC}
    virtual = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in system.items()
    ]
    solving = rattler.solve([CHANNEL], specs, platforms=[platform.conda, "noarch"], virtual_packages=virtual)
    records = [each for each in asyncio.run(solving) if each.name.normalized.removesuffix(platform.conda) in BUNDLED]
    return {f"{each.subdir}/{each.file_name}": each.sha256.hex() for each in records}


def pin_platform(platform, upgrade):
    keep = platform.pins.exists() and not upgrade
    conda = tomllib.loads(platform.pins.read_text())["conda"] if keep else conda_pins(platform)
    lines = [HEADER]
    for table, pins in {"conda": conda, "wheels": wheel_pins(platform)}.items():
        lines += [f"\n[{table}]\n", *(f'"{file}" = "{digest}"\n' for file, digest in sorted(pins.items()))]
    platform.pins.write_text("".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upgrade", action="store_true")
    upgrade = parser.parse_args().upgrade
    pin_development(upgrade)
    for each in PLATFORMS:
        pin_platform(each, upgrade)
    # rattler's worker threads can crash the interpreter while it shuts down.
    os._exit(0)
