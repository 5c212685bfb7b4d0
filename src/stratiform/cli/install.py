"""Making the provider visible to `init`, in the unpacked mirror layout."""

import platform
import shlex
import sys
from pathlib import Path

from stratiform import __version__

SOURCE = "terraform.local/stratiform/stratiform"
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def install(mirror: Path) -> Path:
    """Returns the provider's directory."""
    machine = platform.machine().lower()
    directory = mirror / SOURCE / __version__ / f"{sys.platform}_{_ARCHITECTURES.get(machine, machine)}"
    launcher = directory / f"terraform-provider-stratiform_v{__version__}"
    starter = mirror / ".stratiform" / __version__
    for path in (launcher, starter):
        path.parent.mkdir(parents=True, exist_ok=True)
    launcher.write_bytes(Path(__file__).with_name("launcher.sh").read_bytes())
    launcher.chmod(0o755)
    # -I keeps files in the user's directory from shadowing the standard library.
    starter.write_text(f'exec {shlex.quote(sys.executable)} -I -m stratiform.plugin "$@"\n')
    return directory
