"""Zip a bundle, so that the same files always give the same bytes: `archive.py DIRECTORY ZIP`.

The bundled Python runs this as a script, because bytecode belongs to a version of Python, and deflate to one of zlib.
"""

import py_compile
import stat
import sys
import tempfile
import zipfile
from pathlib import Path


def bytecode(path, name):
    """It takes the source's place. The CLI hashes the provider on each command, so fewer files make a faster plan."""
    with tempfile.NamedTemporaryFile() as compiled:
        mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(path, compiled.name, name, doraise=True, invalidation_mode=mode)
        return Path(compiled.name).read_bytes()


def write_zip(directory, target):
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(filter(Path.is_file, directory.rglob("*"))):
            name = path.relative_to(directory).as_posix()
            name, content = (f"{name}c", bytecode(path, name)) if path.suffix == ".py" else (name, path.read_bytes())
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    write_zip(*map(Path, sys.argv[1:]))
