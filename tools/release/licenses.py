"""The licences of all that a zip holds, as each package publishes them."""

from pathlib import Path

_PLACES = (
    "info/licenses/**/*",
    "share/licenses/*/*",
    "*/sysroot/usr/share/licenses/glibc/*",
    "*.dist-info/licenses/**/*",
    "*.dist-info/LICENSE*",
)
# GCC's packages have their exception to the GPL, but not the GPL itself.
_GCC, _GPL = ("libgcc", "libstdcxx"), Path(__file__).with_name("GPL-3.0.txt")
_INTRODUCTION = """\
This provider holds files from the packages below. Each has a folder here with its licences.
Their Python files are compiled to bytecode, and their Linux binaries have lost their debugging information. Nothing
else is changed. Get a package's source through the place that is named beside it. A sysroot is the GNU C Library.

"""


def licenses(packages):
    """Name in the zip to file."""
    files = {}
    for package in packages:
        found = [path for place in _PLACES for path in sorted(package.root.glob(place)) if path.is_file()]
        if not found:
            raise SystemExit(f"{package.name} {package.version} has no licence file, so it cannot be bundled.")
        for path in [*found, *([_GPL] if package.name in _GCC else [])]:
            if files.setdefault(f"licenses/{package.name}/{path.name}", path) != path:
                raise SystemExit(f"{package.name} {package.version} has two licence files named {path.name}.")
    return files


def index(packages):
    return _INTRODUCTION + "".join(f"{each.name} {each.version} ({each.origin})\n" for each in packages)
