"""Download a platform's pinned packages into the user's cache, check their hashes, and unpack them."""

import asyncio
import hashlib
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import NamedTuple

import platformdirs
import rattler
from rattler import package_streaming

from tools.release.platforms import PYTHON

CHANNEL = "conda-forge"


class Package(NamedTuple):
    name: str
    version: str
    origin: str
    root: Path
    """Its files as they were published. Installing would write a path into them, and break macOS's signatures."""


def conda_packages(platform):
    for file, digest in tomllib.loads(platform.pins.read_text())["conda"].items():
        name, version, _ = Path(file).name.rsplit("-", 2)
        yield Package(name, version, CHANNEL, _unpacked(digest, _fetch_conda, file))


def wheels(platform):
    for file, digest in tomllib.loads(platform.pins.read_text())["wheels"].items():
        name, version, *_ = file.split("-")
        yield Package(name, version, "PyPI", _unpacked(digest, _fetch_wheel, file))


def download_wheels(requirements, tags, directory):
    options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--python-version={PYTHON}"]
    options += [f"--platform={tag}" for tag in tags]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, "--dest", directory, *requirements], check=True)
    return sorted(directory.glob("*.whl"))


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _unpacked(digest, fetch, file):
    cache = platformdirs.user_cache_path("stratiform-release", ensure_exists=True)
    if not (cache / digest).exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            archive = fetch(file, Path(scratch))
            if sha256(archive) != digest:
                raise SystemExit(f"{archive.name} has the SHA-256 {sha256(archive)}, but {digest} is pinned.")
            files = Path(scratch, "files")
            if archive.suffix == ".whl":
                with zipfile.ZipFile(archive) as wheel:
                    wheel.extractall(files)
            else:
                package_streaming.extract(archive, files)
            files.rename(cache / digest)
    return cache / digest


def _fetch_conda(file, directory):
    archive, url = directory / Path(file).name, f"{rattler.Channel(CHANNEL).base_url.rstrip('/')}/{file}"
    asyncio.run(package_streaming.download_to_path(rattler.Client(), url, archive))
    return archive


def _fetch_wheel(file, directory):
    name, version, *_, tags = file.removesuffix(".whl").split("-")
    [wheel] = download_wheels([f"{name}=={version}"], tags.split("."), directory)
    return wheel
