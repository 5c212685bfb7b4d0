"""Making the provider visible to `init`, in the unpacked mirror layout."""

import json
import os
import platform
import shlex
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from stratiform import __version__
from stratiform.plugin.__main__ import COOKIE
from stratiform.plugin.certificate import self_signed
from stratiform.plugin.saved_schemas import FOLDER_VARIABLE, save_schemas
from stratiform.values import Problem

SOURCE = "terraform.local/stratiform/stratiform"
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def install(mirror: Path) -> Path:
    """Returns the provider's directory. If the plugin would not start, an earlier installation is left as it is."""
    script = _starter_script()
    _try_starting(script)
    machine = platform.machine().lower()
    directory = mirror / SOURCE / __version__ / f"{sys.platform}_{_ARCHITECTURES.get(machine, machine)}"
    launcher = directory / f"terraform-provider-stratiform_v{__version__}"
    starter = mirror / ".stratiform" / __version__
    for path in (launcher, starter):
        path.parent.mkdir(parents=True, exist_ok=True)
    launcher.write_bytes(Path(__file__).with_name("launcher.sh").read_bytes())
    launcher.chmod(0o755)
    starter.write_text(f'export {FOLDER_VARIABLE}="$0.schemas"\n{script}')
    if not os.access(launcher, os.X_OK):
        raise Problem("The plugin would not start", f"programs cannot run from {mirror}. Choose another --mirror.")
    save_schemas(Path(f"{starter}.schemas"))
    return directory


def _starter_script() -> str:
    """Starts this Python so that neither files in the working directory nor PYTHONPATH can shadow a module."""
    python = shlex.quote(sys.executable)
    if site.getusersitepackages() not in sys.path:
        return f'exec {python} -I -m stratiform.plugin "$@"\n'
    # -I would hide what `pip install --user` installed. Python reads PYTHONUSERBASE even under -E.
    return f'export PYTHONUSERBASE={shlex.quote(site.getuserbase())}\nexec {python} -E -P -m stratiform.plugin "$@"\n'


def _try_starting(script: str) -> None:
    """Start the plugin as a CLI does. When it fails for a CLI, the message blames the machine's architecture."""
    environment = os.environ | {"TF_PLUGIN_MAGIC_COOKIE": COOKIE, "PLUGIN_CLIENT_CERT": self_signed()[0].decode()}
    command = ["/bin/sh", "-c", script, "starter", __version__]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        # The plugin exits when its output is closed.
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors) as plugin:
            assert plugin.stdout
            first_line = plugin.stdout.readline().decode(errors="replace").strip()
        if first_line.startswith("1|6|"):
            return
        errors.seek(0)
        reason = f"Python printed {first_line!r}" if first_line else errors.read().strip().rpartition("\n")[2]
    raise Problem(
        "The plugin would not start, so nothing was installed",
        f"{reason.rstrip('.')}. It runs as {sys.executable}, with no PYTHONPATH. Install Stratiform with pip, best "
        "into a virtual environment, and run that environment's `stratiform install`.",
    )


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
        # They are written in the first version of HCL, which our parser does not read.
        lines = path.read_text(errors="replace").splitlines()
        yield path, "\n".join(line for line in lines if not line.lstrip().startswith(("#", "//")))
