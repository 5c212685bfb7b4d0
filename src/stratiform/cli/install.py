"""Making the provider visible to `init`, in the unpacked mirror layout."""

import json
import os
import platform
import re
import shlex
import sys
from collections.abc import Iterator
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


def mirror_entry(mirror: Path) -> str:
    """The CLI configuration that makes `init` look in a mirror for us."""
    path = json.dumps(str(mirror), ensure_ascii=False).replace("${", "$${")
    return f'  filesystem_mirror {{\n    path    = {path}\n    include = ["{SOURCE}"]\n  }}'


def advice(mirror: Path) -> str:
    """What to add to the user's CLI configuration, if `init` would not find the provider."""
    takeovers = {path: text for path, text in _configurations() if "provider_installation" in text}
    hiding = [str(path) for path, text in takeovers.items() if str(mirror) not in text]
    direct = f'  direct {{\n    exclude = ["{SOURCE}"]\n  }}'
    if hiding:
        return (
            f"The provider_installation block in {' and '.join(hiding)} hides it from `init`. Add this inside that "
            f"block, and give any `direct` block the `exclude`:\n\n{mirror_entry(mirror)}\n{direct}"
        )
    if not takeovers and mirror != Path.home() / ".terraform.d" / "plugins":
        return (
            "`init` does not look there by itself. Give it `-plugin-dir`, or add this to ~/.terraformrc or ~/.tofurc:"
            f"\n\nprovider_installation {{\n{mirror_entry(mirror)}\n{direct}\n}}"
        )
    return ""


def _configurations() -> Iterator[tuple[Path, str]]:
    """The CLI configuration files in force, without their comments."""
    home = Path.home()
    opentofu = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "opentofu"
    paths = [home / ".terraformrc", home / ".tofurc", opentofu / "tofurc", *home.glob(".terraform.d/*.tfrc")]
    if named := os.environ.get("TF_CLI_CONFIG_FILE"):
        paths = [Path(named)]
    for path in filter(Path.is_file, paths):
        yield path, re.sub(r"(?m)^\s*(#|//).*", "", path.read_text(errors="replace"))
