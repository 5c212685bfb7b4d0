"""The command that points a shell at a running sandbox."""

import shlex
import shutil
import sysconfig
from pathlib import Path


def connect_command(url: str, data: Path | None) -> str:
    """Its paths are absolute, because the other shell may have another PATH and another working directory."""
    program = shutil.which("stratiform", path=sysconfig.get_path("scripts")) or "stratiform"
    store = ["--data", str(data.resolve())] if data else []
    return f'eval "$({shlex.join([program, "sandbox", "env", "--url", url, *store])})"'
