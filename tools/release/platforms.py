"""The platforms that a release has a zip for, and what each tool calls them."""

import platform
from pathlib import Path
from typing import NamedTuple

PYTHON = "3.12"
GLIBC = "2.34"
"""The first with the hosts file and DNS built in, so that looking up a name loads no library of the machine's."""
MACOS = "12.0"
"""The oldest that protobuf's extension is built for, whatever its wheel's name says."""


class Platform(NamedTuple):
    os: str
    arch: str
    conda: str
    machine: str
    loader: str = ""
    """glibc's dynamic loader. A Linux zip brings its own."""

    @property
    def name(self):
        return f"{self.os}_{self.arch}"

    @property
    def pins(self):
        return Path(__file__).with_name("pins") / f"{self.name}.toml"

    @property
    def uv(self):
        if self.os == "linux":
            return f"{self.machine}-manylinux_{GLIBC.replace('.', '_')}"
        return f"{self.machine.replace('arm64', 'aarch64')}-apple-darwin"

    @property
    def wheel_tags(self):
        if self.os == "linux":
            minors = range(int(GLIBC.split(".")[1]), 16, -1)
            return [*(f"manylinux_2_{minor}_{self.machine}" for minor in minors), f"manylinux2014_{self.machine}"]
        return [f"macosx_{MACOS.replace('.', '_')}_{self.machine}"]


PLATFORMS = (
    Platform("darwin", "amd64", "osx-64", "x86_64"),
    Platform("darwin", "arm64", "osx-arm64", "arm64"),
    Platform("linux", "amd64", "linux-64", "x86_64", "ld-linux-x86-64.so.2"),
    Platform("linux", "arm64", "linux-aarch64", "aarch64", "ld-linux-aarch64.so.1"),
)


def this_machine():
    for each in PLATFORMS:
        if each.os == "linux" == platform.system().lower() and each.machine == platform.machine():
            return each
    raise SystemExit("A release is built on Linux, on x86-64 or arm64.")
