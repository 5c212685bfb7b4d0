"""The providers that a benchmark compares, and how `init` finds each."""

import shlex
import sys
import zipfile
from pathlib import Path

from stratiform import __version__
from stratiform.cli.install import install
from stratiform.plugin.calls import Calls
from stratiform.plugin.wire import respond
from tests.support.workspace import ROOT, upstream_mirror
from tools.release.platforms import this_machine

OURS, ZIP, FLOOR = "Stratiform", "Stratiform's zip", "the floor"
UPSTREAM, EAGER = "upstream", "upstream, polling at 250 ms"


def released_zip() -> Path:
    """Where `make release` puts this machine's zip."""
    return ROOT / "dist" / f"terraform-provider-stratiform_{__version__}_{this_machine().name}.zip"


def mirrors(scratch: Path, archive: Path | None) -> dict[str, Path]:
    """Each contender's plugin directory. Those that are ours share an address, so they can open the same state."""
    directory = install(scratch / "wheel").relative_to(scratch / "wheel")
    found = {OURS: scratch / "wheel", UPSTREAM: upstream_mirror(), EAGER: upstream_mirror()}
    found[FLOOR] = _install_floor(scratch / "floor")
    if archive:
        # Unpacked, as `init` leaves it.
        with zipfile.ZipFile(archive) as files:
            for entry in files.infolist():
                Path(files.extract(entry, scratch / "zip" / directory)).chmod(entry.external_attr >> 16)
        found[ZIP] = scratch / "zip"
    return found


def _install_floor(mirror: Path) -> Path:
    install(mirror)
    schemas = mirror / "schemas"
    schemas.mkdir()
    for name in ("GetProviderSchema", "GetResourceIdentitySchemas"):
        (schemas / name).write_bytes(respond(Calls(), name, b"").SerializeToString())
    command = shlex.join([sys.executable, "-I", str(Path(__file__).with_name("floor.py"))])
    script = f'export FLOOR_SCHEMAS={shlex.quote(str(schemas))}\nexec {command} "$@"\n'
    (mirror / ".stratiform" / __version__).write_text(script)
    return mirror
