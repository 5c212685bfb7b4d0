"""Lay out one platform's provider: Python, the plugin's wheels, our package, their libraries and a launcher."""

import shutil
from fnmatch import fnmatch

from stratiform import __version__
from stratiform.plugin.saved_schemas import PACKAGES as PLUGIN_PACKAGES
from tools.release import binaries, inputs, licenses
from tools.release.platforms import PYTHON

LAUNCHER = f"terraform-provider-stratiform_v{__version__}"
INTERPRETER = f"bin/python{PYTHON}"
# The wheels go beside the standard library, so Python finds them with no `site` module and no variable.
MODULES = f"lib/python{PYTHON}"
_UNUSED_STANDARD = (
    *("__phello__", "config-*", "curses", "dbm", "ensurepip", "idlelib", "lib2to3", "pydoc_data", "site-packages"),
    *("sqlite3", "test", "tkinter", "turtle*", "unittest", "venv", "*.orig", "LICENSE.txt"),
)
_UNUSED_EXTENSIONS = (
    *("_bz2", "_crypt", "_ctypes_test", "_curses*", "_dbm", "_decimal", "_gdbm", "_lzma", "_sqlite3", "_test*"),
    *("_tkinter", "_uuid", "_xx*", "audioop", "nis", "ossaudiodev", "readline", "xx*"),
)
_UNUSED = (
    *(pattern for name in _UNUSED_STANDARD for pattern in (name, f"{name}/*")),
    *(f"lib-dynload/{name}.*" for name in _UNUSED_EXTENSIONS),
    *("*__pycache__/*", "*.dist-info/RECORD", "*.dist-info/licenses/*", "*.pyi", "*.pyx", "*.pxd", "*.c", "*.h"),
)


def assemble(platform, ours, directory):
    """`ours` is Stratiform's own wheel, as a Package."""
    conda, wheels = list(inputs.conda_packages(platform)), [ours, *inputs.wheels(platform)]
    [python] = [package.root for package in conda if package.name == "python"]
    files = {INTERPRETER: python / INTERPRETER}
    for root in (python / MODULES, *(wheel.root for wheel in wheels)):
        files |= _modules(root)
    compiled = {name: path for name, path in files.items() if name == INTERPRETER or name.endswith(".so")}
    libraries = binaries.libraries(compiled.values(), _libraries(conda), platform)
    compiled |= {f"lib/{name}": path for name, path in libraries.items()}
    files |= compiled | licenses.licenses([*wheels, *conda])

    for name, path in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        # This follows a symbolic link, since `init` does not keep one.
        shutil.copyfile(path, directory / name)
        if name in compiled and platform.os == "linux":
            binaries.strip(directory / name)
    (directory / "licenses/README.txt").write_text(licenses.index([*wheels, *conda]))
    (directory / LAUNCHER).write_text(_launcher(platform))
    for name in (LAUNCHER, INTERPRETER, *([f"lib/{platform.loader}"] if platform.loader else [])):
        (directory / name).chmod(0o755)
    return directory


def python_command(platform, directory):
    """What starts a bundle's Python. A list of paths could not hold a registry's `host:port`, so this uses $ORIGIN."""
    loader = [f"{directory}/lib/{platform.loader}", "--library-path", "$ORIGIN/../lib"] if platform.loader else []
    return [*loader, f"{directory}/{INTERPRETER}"]


def _launcher(platform):
    words = (f'"{word}"' if word.startswith("$here") else f"'{word}'" for word in python_command(platform, "$here"))
    return (
        "#!/bin/sh\n"
        "# Starts Stratiform with the Python beside this file. -B keeps the directory as the lock file knows it.\n"
        "here=${0%/*}\n"
        f"exec {' '.join(words)} -I -S -B -X utf8 -m stratiform.plugin {__version__}\n"
    )


def _modules(root):
    names = {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}
    return {f"{MODULES}/{name}": path for name, path in names.items() if _is_used(name)}


def _is_used(name):
    if fnmatch(name, "stratiform/*/*") and name.split("/")[1] not in PLUGIN_PACKAGES:
        return False
    return not any(fnmatch(name, pattern) for pattern in _UNUSED)


def _libraries(packages):
    places = ("lib/*", "*/sysroot/lib64/*", "*/sysroot/lib/*")
    return {path.name: path for package in packages for place in places for path in package.root.glob(place)}
