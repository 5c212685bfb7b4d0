"""Write a provider registry as plain files.

`python -m tools.release.registry DIR` lists again every version that DIR holds, after a new one was copied into it.
"""

import json
import shutil
import sys
from pathlib import Path

from tools.release.inputs import sha256

PROVIDER = "v1/providers/stratiform/stratiform"
PROTOCOLS = ["6.0"]


def add_version(registry, version, zips, checksums, signature, key):
    """`zips` is by platform. Every URL is relative, so that any host can serve the files."""
    home = registry / PROVIDER / version
    home.mkdir(parents=True)
    for path in (*zips.values(), checksums, signature):
        shutil.copy(path, home)
    for platform, path in zips.items():
        package = {
            "protocols": PROTOCOLS,
            "os": platform.os,
            "arch": platform.arch,
            "filename": path.name,
            "download_url": f"../../{path.name}",
            "shasums_url": f"../../{checksums.name}",
            "shasums_signature_url": f"../../{signature.name}",
            "shasum": sha256(path),
            "signing_keys": {"gpg_public_keys": [{"key_id": key.id, "ascii_armor": key.public}]},
        }
        _write(home / "download" / platform.os / platform.arch, package)
    _write(registry / ".well-known/terraform.json", {"providers.v1": "/v1/providers/"})
    list_versions(registry)


def list_versions(registry):
    versions = []
    for downloads in sorted(registry.glob(f"{PROVIDER}/*/download")):
        platforms = [{"os": path.parent.name, "arch": path.name} for path in sorted(downloads.glob("*/*"))]
        versions.append({"version": downloads.parent.name, "protocols": PROTOCOLS, "platforms": platforms})
    if not versions:
        raise SystemExit(f"{registry} is not a registry: it has no version under {PROVIDER}.")
    _write(registry / PROVIDER / "versions", {"versions": versions})


def _write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    list_versions(Path(sys.argv[1]))
