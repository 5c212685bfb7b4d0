"""Copying a program's files into its working directory, as Dataproc does before the driver starts."""

import re
import shutil
import tarfile
import zipfile
from pathlib import Path, PurePosixPath

from stratiform.sandbox.core import Store, invalid
from stratiform.sandbox.spark.installation import spark_home
from stratiform.sandbox.storage import contents, generations

_ON_A_CLUSTER = "/usr/lib/spark/"


def fetch(store: Store, uri: str, directory: Path) -> Path:
    """A URI may end in `#GENERATION`, as those that gcloud stages do, or in `#NAME`, which names the copy."""
    address, generation, alias = _parts(uri)
    target = directory / _plain_name(alias or address, uri)
    if address.startswith("gs://"):
        bucket, _, name = address.removeprefix("gs://").partition("/")
        if (stored := generations.find(store, bucket, name, generation)) is None:
            raise invalid(f"The file {uri} does not exist in the sandbox.")
        with target.open("wb") as copy:
            copy.writelines(contents.read(store, stored))
    elif address.startswith("file:/"):
        path = "/" + address.removeprefix("file:").lstrip("/")
        source = spark_home() / path.removeprefix(_ON_A_CLUSTER) if path.startswith(_ON_A_CLUSTER) else Path(path)
        if not source.is_file():
            raise invalid(f"The file {uri} does not exist on this machine. Upload it, and use its gs:// URI.")
        shutil.copyfile(source, target)
    else:
        raise invalid(f"The sandbox reads a job's files from gs:// and file:// URIs only, and not from {uri}.")
    return target


def unpack(store: Store, uri: str, downloads: Path, directory: Path) -> None:
    """The content goes into a directory with the archive's name, or with the `#NAME` that ends its URI."""
    archive = fetch(store, uri, downloads)
    try:
        if zipfile.is_zipfile(archive):
            shutil.unpack_archive(archive, directory / archive.name, "zip")
        else:
            with tarfile.open(archive) as opened:
                opened.extractall(directory / archive.name, filter="tar")
    except (tarfile.TarError, zipfile.BadZipFile, EOFError):
        raise invalid(f"{uri} is no zip or tar archive, or has a path that leads out of its directory.") from None


def _parts(uri: str) -> tuple[str, str, str]:
    address, *fragments = uri.split("#")
    generation = fragments.pop(0) if fragments and re.fullmatch(r"[0-9]{10,}", fragments[0]) else ""
    return address, generation, "#".join(fragments)


def _plain_name(path: str, uri: str) -> str:
    name = PurePosixPath(path).name
    if name in ("", "..") or "\0" in uri:
        raise invalid(f"{uri} does not name a file.")
    return name
