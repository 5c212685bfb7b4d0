"""Install the pinned outside programs from conda-forge into the user's cache.

`python -m tools.toolchain NAME...` prints the directories to put on PATH.
"""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

import platformdirs

PINS = {
    "opentofu": "1.11.5",
    "terraform": "1.15.5",
    "terraform-provider-google": "7.33.0",
    "terraform-provider-local": "2.9.0",
    "google-cloud-sdk": "588.0.0",
    "openjdk": "17.0.18",
    "openssh": "10.5p1",
    "ruby": "3.4.8",
    "tflint": "0.62.1",
}
OLDER_UPSTREAM = "4.84.0"
"""It writes the old states that the tests upgrade."""


def prefix(package: str, version: str | None = None) -> Path:
    """The directory that holds the package, installed on first use."""
    version = version or PINS[package]
    root = platformdirs.user_cache_path("stratiform-toolchain", ensure_exists=True)
    target = root / f"{package}-{version}"
    finished = target / ".installed"
    if not finished.exists():
        # Parallel test workers may all ask at once.
        with (root / f"{target.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not finished.exists():
                print(f"Installing {package} {version} from conda-forge...", file=sys.stderr)
                asyncio.run(_install(f"{package}={version}", target))
                finished.touch()
    return target


async def _install(spec: str, target: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target, show_progress=False)


if __name__ == "__main__":
    if not sys.argv[1:]:
        prefix("terraform-provider-google", OLDER_UPSTREAM)
    print(os.pathsep.join(str(prefix(package) / "bin") for package in sys.argv[1:] or PINS), flush=True)
    # rattler's worker threads can crash the interpreter while it shuts down.
    os._exit(0)
