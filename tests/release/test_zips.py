"""Each platform's zip, checked as far as one Linux machine can."""

import hashlib
import json
import shlex
import shutil
import struct
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from macholib import mach_o
from macholib.MachO import MachO

from stratiform.cli.install import SOURCE
from tests.release.built import zip_of
from tests.support.workspace import Workspace, header
from tools import toolchain
from tools.release import binaries, bundle
from tools.release.platforms import MACOS, PLATFORMS, this_machine

DARWIN_AMD64, DARWIN_ARM64, LINUX_AMD64, LINUX_ARM64 = PLATFORMS
every_platform = pytest.mark.parametrize("platform", PLATFORMS, ids=lambda platform: platform.name)
MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
PROCESSORS = {DARWIN_AMD64: "x86_64", DARWIN_ARM64: "ARM64", LINUX_AMD64: "EM_X86_64", LINUX_ARM64: "EM_AARCH64"}
QEMU = "qemu-execve-aarch64", "10.2.2"
# What signing in and reaching Google load only when they are used.
LOAD_EVERYTHING = """
import importlib, json, pkgutil, socket, stratiform
import encodings.idna, socks, urllib3.contrib.socks
import google.auth.aws, google.auth.compute_engine, google.auth.identity_pool, google.auth.impersonated_credentials
import google.auth.pluggable, google.oauth2.credentials, google.oauth2.service_account
for module in pkgutil.walk_packages(stratiform.__path__, "stratiform."):
    importlib.import_module(module.name)
assert stratiform.cloud.certificates.trusting_context().get_ca_certs()
assert socket.gethostbyname("localhost") == "127.0.0.1"
code = [line for line in open("/proc/self/maps") if " r-xp " in line and "/" in line]
print(json.dumps([line[line.index("/"):].strip() for line in code]))
"""


def binaries_in(directory):
    found = [path for path in directory.rglob("*") if path.is_file() and path.read_bytes()[:4] in MAGIC]
    assert len(found) > 40
    return found


def mach_header(path, platform):
    """A universal binary has one for each processor."""
    headers = MachO(path).headers
    [found] = [each for each in headers if mach_o.CPU_TYPE_NAMES[each.header.cputype] == PROCESSORS[platform]]
    return found


@every_platform
def test_it_is_small_and_unpacks_the_same_everywhere(platform):
    assert zip_of(platform).stat().st_size < 35e6
    with zipfile.ZipFile(zip_of(platform)) as archive:
        modes = {entry.filename: entry.external_attr >> 16 for entry in archive.infolist()}
        assert len({name.lower() for name in modes}) == len(archive.infolist()), "macOS ignores case"
    assert set(modes.values()) == {0o100644, 0o100755}
    assert modes[bundle.LAUNCHER] == modes[bundle.INTERPRETER] == 0o100755


@every_platform
def test_it_has_the_licence_of_every_pinned_package(platform, unpacked):
    pins = tomllib.loads(platform.pins.read_text())
    names = {file.split("/")[1].rsplit("-", 2)[0] for file in pins["conda"]}
    names |= {"stratiform", *(file.split("-")[0] for file in pins["wheels"])}
    texts = {name: "".join(map(Path.read_text, (unpacked(platform) / "licenses" / name).iterdir())) for name in names}
    assert [name for name, text in texts.items() if "copyright" not in text.lower() and "MPL" not in text] == []
    if platform.os == "linux":
        assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts[f"sysroot_{platform.conda}"]
        assert "Version 3, 29 June 2007" in texts["libstdcxx"]


@every_platform
def test_its_binaries_are_for_its_processor_and_find_their_libraries(platform, unpacked):
    directory = unpacked(platform)
    for path in binaries_in(directory):
        assert [name for name in binaries.needed(path, platform) if not (directory / "lib" / name).is_file()] == []
        if platform.os == "linux":
            with path.open("rb") as file:
                assert ELFFile(file)["e_machine"] == PROCESSORS[platform], path
            continue
        found = mach_header(path, platform)
        searched = [data.rstrip(b"\0").decode() for load, _, data in found.commands if load.cmd == mach_o.LC_RPATH]
        places = {(path.parent / each.removeprefix("@loader_path/")).resolve() for each in searched}
        for name in (name for _, _, name in found.walkRelocatables() if not name.startswith(("/usr/lib/", "/System/"))):
            assert name.startswith("@rpath/") and directory / "lib" in places, (path, name)
        for load, command, _ in found.commands:
            if load.cmd == mach_o.LC_BUILD_VERSION:
                assert command.minos >> 16 <= float(MACOS), path


@pytest.mark.parametrize("platform", [DARWIN_AMD64, DARWIN_ARM64], ids=lambda platform: platform.name)
def test_a_mac_has_the_modules_that_only_a_mac_loads(platform, unpacked):
    names = {path.name.split(".")[0] for path in (unpacked(platform) / bundle.MODULES).rglob("*")}
    # truststore calls the Keychain through ctypes, and reads macOS's version from a property list.
    assert {"truststore", "_ctypes", "plistlib", "pyexpat", "_scproxy"} <= names


def test_the_signatures_that_apple_silicon_requires_are_intact(unpacked):
    for path in binaries_in(unpacked(DARWIN_ARM64)):
        found = mach_header(path, DARWIN_ARM64)
        content = path.read_bytes()[found.offset :]
        [start] = [command.dataoff for load, command, _ in found.commands if load.cmd == mach_o.LC_CODE_SIGNATURE]
        # The signature's first blob is the code directory, which has a hash for each page of the file.
        directory = content[start + struct.unpack_from(">I", content, start + 16)[0] :]
        hashes, _, _, pages, limit, size, kind, _, shift = struct.unpack_from(">5I4B", directory, 16)
        digest, signed = {1: hashlib.sha1, 2: hashlib.sha256}[kind], content[:limit]
        actual = b"".join(digest(signed[at : at + 2**shift]).digest() for at in range(0, limit, 2**shift))
        assert actual and actual == directory[hashes : hashes + pages * size], path


def test_every_module_loads_with_none_of_the_machines_libraries(unpacked):
    directory = unpacked(this_machine())
    command = [*bundle.python_command(this_machine(), directory), "-I", "-S", "-B", "-c", LOAD_EVERYTHING]
    done = subprocess.run(command, env={}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    mapped = json.loads(done.stdout)
    assert str(directory / "lib/libc.so.6") in mapped
    assert [path for path in mapped if not path.startswith(f"{directory}/")] == []


@pytest.mark.skipif(this_machine() == LINUX_ARM64, reason="The other tests run it natively.")
def test_linux_arm64_applies_under_emulation(unpacked, sandbox, tmp_path):
    directory = shutil.copytree(unpacked(LINUX_ARM64), tmp_path / "provider")
    loader = directory / "lib" / LINUX_ARM64.loader
    emulated = [toolchain.prefix(*QEMU) / "bin" / QEMU[0], loader.rename(loader.with_name("emulated"))]
    loader.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, emulated))} "$@"\n')
    loader.chmod(0o755)
    (tmp_path / "cli.tfrc").write_text(
        f'provider_installation {{\ndev_overrides {{\n"{SOURCE}" = "{directory}"\n}}\n}}'
    )
    environment = sandbox.environment | {"TF_CLI_CONFIG_FILE": str(tmp_path / "cli.tfrc"), "PATH": ""}
    network = 'resource "google_compute_network" "main" {\nprovider = stratiform\nname = "main"\nmtu = 1500\n}'
    Workspace(tmp_path / "project", "tofu", environment).write(header("stratiform") + network).apply()
    assert sandbox.api("GET", "/compute/v1/projects/demo/global/networks/main")["mtu"] == 1500
