"""A configuration on disk that is edited in process, with no CLI and no proof."""

import json
import os
import shutil

from stratiform.adoption import diff, proposal
from stratiform.adoption.configuration import Root
from stratiform.adoption.transaction import Transaction
from stratiform.cli.install import SOURCE
from stratiform.hcl import SUFFIXES, module_paths, parse

OUR_ENTRY = f'stratiform = {{\n      source = "{SOURCE}"\n    }}'
OUR_FILE = f"terraform {{\n  required_providers {{\n    {OUR_ENTRY}\n  }}\n}}\n"


def network(name="main", *lines):
    body = "".join(f"  {line}\n" for line in [*lines, f'name = "{name}"'])
    return f'resource "google_compute_network" "{name}" {{\n{body}}}\n'


def call(name, source, *lines):
    body = "".join(f"  {line}\n" for line in [f'source = "{source}"', *lines])
    return f'module "{name}" {{\n{body}}}\n'


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text.encode(errors="surrogateescape"))


def snapshot(directory, without=(".terraform",)):
    """Every file's text, every link's target and every empty directory."""
    found = {}
    for path in directory.rglob("*"):
        name = path.relative_to(directory)
        if set(name.parts) & set(without):
            continue
        if path.is_symlink():
            found[str(name)] = f"-> {path.readlink()}"
        elif path.is_file():
            found[str(name)] = path.read_bytes().decode(errors="surrogateescape")
        elif not any(path.iterdir()):
            found[f"{name}/"] = ""
    return found


class Project:
    def __init__(self, scratch, files, remote=None, suffixes=SUFFIXES):
        """`remote` gives the files of each remote source."""
        self.path = scratch / "root"
        self.root = Root(self.path, self.path / ".terraform", suffixes)
        self.remote = remote or {}
        write(self.path, files)
        self.init()

    def init(self):
        """Lays modules out as the CLIs do."""
        shutil.rmtree(self.root.data, ignore_errors=True)
        manifest = {"Modules": list(self._install(self.path, ""))}
        write(self.root.data, {"modules/modules.json": json.dumps(manifest)})

    def _install(self, directory, above):
        calls = {}
        for path in module_paths(directory.iterdir(), self.root.suffixes):
            for (name,), block in parse(path, path.read_bytes()).root.blocks("module", 1):
                calls[name] = block.get("source").string if block.get("source") else calls[name]
        for name, source in calls.items():
            record, child = {"Key": above + name, "Source": source}, directory / source
            if not source.startswith("."):
                package, _, inner = source.partition("//")
                write(self.root.data / "modules" / record["Key"], self.remote[package])
                record["Version"], child = "1.2.3", self.root.data / "modules" / record["Key"] / inner
            yield record | {"Dir": os.path.relpath(child, self.path)}
            yield from self._install(child, f"{above}{name}.")

    def files(self):
        return snapshot(self.path)

    def adopt(self, *only):
        return self._carry_out(proposal.adopt(self.root, only, SOURCE))

    def leave(self, *only):
        return self._carry_out(proposal.leave(self.root, only))

    def diff(self):
        return "\n".join(diff.lines(self.root, proposal.adopt(self.root, (), SOURCE)))

    def round_trip(self):
        """The files after `adopt`. A second run of either command must do nothing, and `leave` must undo it all."""
        before = self.files()
        assert self.adopt().moving
        adopted = self.files()
        assert not self.adopt().draft.changes
        assert not self.leave().staying
        assert self.files() == before
        assert not self.leave().draft.changes
        return adopted

    def _carry_out(self, proposed):
        transaction = Transaction(self.root)
        transaction.write(proposed.draft, reinstalls_modules=False)
        transaction.commit()
        self.init()
        return proposed
