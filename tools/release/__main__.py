"""`python -m tools.release DIR` writes a release into DIR, which must be new."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from stratiform import __version__
from tools.release import bundle, collection, packages, registry, signing
from tools.release.inputs import sha256
from tools.release.platforms import PLATFORMS, this_machine


def build(output, scratch, signer):
    host = this_machine()
    ours = packages.build(output, scratch)
    collection.build(output, scratch)
    bundles = {platform: bundle.assemble(platform, ours, scratch / platform.name) for platform in PLATFORMS}
    archive = [*bundle.python_command(host, bundles[host]), "-P", "-S", "-B", Path(__file__).with_name("archive.py")]
    zips = {each: output / f"terraform-provider-stratiform_{__version__}_{each.name}.zip" for each in PLATFORMS}
    for platform, path in zips.items():
        subprocess.run([*archive, bundles[platform], path], env={"PYTHONHASHSEED": "0"}, check=True)

    checksums, signature = output / "SHA256SUMS", output / "SHA256SUMS.sig"
    checksums.write_text("".join(f"{sha256(path)}  {path.name}\n" for path in sorted(output.iterdir())))
    signature.write_bytes(signer.sign(checksums.read_bytes()))
    (output / "signing-key.asc").write_text(signer.key.public)
    registry.add_version(output / "registry", __version__, zips, checksums, signature, signer.key)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--tag", help="Build only if this is the version's tag, and a signing key is given.")
    arguments = parser.parse_args()
    # Taken out of the environment, so that no program that the build starts can see them.
    key, passphrase = os.environ.pop("GPG_PRIVATE_KEY", "").strip(), os.environ.pop("GPG_PASSPHRASE", "")
    output = arguments.directory.absolute()
    if arguments.tag and arguments.tag != f"v{__version__}":
        sys.exit(f"The tag is {arguments.tag}, but src/stratiform/__init__.py has the version {__version__}.")
    if arguments.tag and not key:
        sys.exit("A tagged release needs its signing key in GPG_PRIVATE_KEY.")
    if output.exists():
        sys.exit(f"{output} exists already.")

    with signing.signer(key, passphrase) as signer, tempfile.TemporaryDirectory() as scratch:
        output.mkdir(parents=True)
        build(output, Path(scratch), signer)
    for path in sorted(filter(Path.is_file, output.iterdir())):
        print(f"{path.stat().st_size / 1e6:5.1f} MB  {path.name}")
    print(f"Signed with the key {signer.key.id}.", flush=True)
    if not key:
        print("That is a throwaway key, since GPG_PRIVATE_KEY is not set. Do not publish this build.", flush=True)


if __name__ == "__main__":
    main()
    # rattler's worker threads can crash the interpreter while it shuts down.
    os._exit(0)
