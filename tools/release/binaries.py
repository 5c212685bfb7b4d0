"""Programs and shared libraries: which others they load, and which of their bytes are needed."""

from pathlib import Path

from elftools.elf.elffile import ELFFile
from macholib.MachO import MachO

_MACOS_ITSELF = ("/usr/lib/", "/System/")


def needed(path, platform):
    """The file names of the libraries that the zip must hold for this binary."""
    if platform.os == "linux":
        with path.open("rb") as file:
            [dynamic] = ELFFile(file).iter_segments("PT_DYNAMIC")
            return {tag.needed for tag in dynamic.iter_tags("DT_NEEDED")}
    names = {name for header in MachO(path).headers for _, _, name in header.walkRelocatables()}
    return {Path(name).name for name in names if not name.startswith(_MACOS_ITSELF)}


def libraries(binaries, available, platform):
    """Those of `available`, a dict by file name, that the binaries load, directly or through each other."""
    found, waiting = {}, list(binaries)
    while waiting:
        binary = waiting.pop()
        for name in needed(binary, platform) - found.keys():
            if name not in available:
                raise SystemExit(f"{binary.name} needs {name} on {platform.name}. Add its package in tools/pins.py.")
            found[name] = available[name]
            waiting.append(available[name])
    return found


def strip(path):
    """Cut a Linux binary after its last segment. The loader never reads the rest, which is mostly for debuggers."""
    with path.open("r+b") as file:
        elf = ELFFile(file)
        end = max(segment["p_offset"] + segment["p_filesz"] for segment in elf.iter_segments())
        elf.header.update({"e_shoff": 0, "e_shnum": 0, "e_shstrndx": 0})
        file.seek(0)
        file.write(elf.structs.Elf_Ehdr.build(elf.header))
        file.truncate(end)
