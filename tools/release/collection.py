"""Build the Ansible collection's archive."""

import gzip
import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from stratiform.ansible.collection import FOLDER

BIN = Path(sys.executable).parent
TIME = 1_580_601_600
"""The time that Hatchling gives to the files of the other packages."""


def build(output, scratch):
    generate = [BIN / "stratiform", "generate", "ansible", scratch / "collection"]
    galaxy = [BIN / "ansible-galaxy", "collection", "build", scratch / "collection" / FOLDER, "--output-path", scratch]
    environment = os.environ | {"ANSIBLE_HOME": str(scratch / "ansible")}
    for command in (generate, galaxy):
        # Ansible refuses a stream that does not block, which a CI job's may be.
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"Cannot build the Ansible collection.\n{done.stderr}")
    [built] = scratch.glob("*.tar.gz")
    (output / built.name).write_bytes(_reproducible(built))


def _reproducible(built):
    """ansible-galaxy records the time, and lists the files in the order of the disk."""
    with tarfile.open(built) as archive:
        members = sorted(archive, key=lambda member: member.name)
        contents = {member.name: archive.extractfile(member).read() for member in members if member.isfile()}
    files, manifest = json.loads(contents["FILES.json"]), json.loads(contents["MANIFEST.json"])
    files["files"].sort(key=lambda entry: entry["name"])
    contents["FILES.json"] = json.dumps(files, indent=1).encode()
    manifest["file_manifest_file"]["chksum_sha256"] = hashlib.sha256(contents["FILES.json"]).hexdigest()
    contents["MANIFEST.json"] = json.dumps(manifest, indent=1).encode()

    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for member in members:
            content = contents.get(member.name, b"")
            member.mtime, member.size, member.pax_headers = TIME, len(content), {}
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=TIME)
