"""Importing objects with a real CLI, and planning the configuration that it generates. Nothing is applied."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stratiform.cli.install import install
from stratiform.hcl import parse
from tests.support.workspace import Workspace, header
from tools.live_read.finding import Found

# Google does not say which template a VM was made from, so the generated configuration lacks this required argument.
_NOT_READ = "source_instance_template"


class Verdict(NamedTuple):
    found: Found
    failure: str = ""
    """Empty if the object decodes and its generated configuration plans no change."""
    details: tuple[str, ...] = ()


class Importer:
    def __init__(self, scratch: Path, cli: str, project: str, variables: dict[str, str]) -> None:
        self._scratch = scratch
        self._cli = cli
        self._header = header("stratiform", settings=f"project = {_quoted(project)}\npreflight = false")
        self._variables = {name: "" for name in os.environ if re.match("GOOGLE_|GCLOUD_|CLOUDSDK_", name)} | variables
        install(scratch / "mirror")

    def check(self, objects: list[Found]) -> Iterator[Verdict]:
        """One error spoils a whole plan, so a batch that fails is halved until the cause is found."""
        if not objects:
            return
        space = Workspace(Path(tempfile.mkdtemp(dir=self._scratch)), self._cli, self._variables)
        addresses = {f"{found.resource.name}.object_{index}": found for index, found in enumerate(objects)}
        failure, errors = self._plan(space, addresses)
        if not failure:
            plan = json.loads(space.run("show", "-json", "saved.tfplan", timeout=None).stdout)
            changes = {each["address"]: each["change"] for each in plan["resource_changes"]}
            yield from (verdict_on(found, changes[address]) for address, found in addresses.items())
        elif len(objects) == 1:
            yield Verdict(objects[0], failure, errors)
        else:
            yield from self.check(objects[: len(objects) // 2])
            yield from self.check(objects[len(objects) // 2 :])

    def _plan(self, space: Workspace, addresses: dict[str, Found]) -> tuple[str, tuple[str, ...]]:
        """Leaves the plan in `saved.tfplan`, or gives what went wrong and the CLI's errors."""
        space.write(self._header + "".join(_import_block(address, found) for address, found in addresses.items()))
        space.run("init", f"-plugin-dir={self._scratch / 'mirror'}")
        errors = _errors(space, "-generate-config-out=generated.tf")
        file = space.path / "generated.tf"
        generated = parse(file, file.read_bytes() if file.exists() else b"")
        resources = [block for _, block in generated.root.blocks("resource", 2)]
        if len(resources) < len(addresses):
            return "does not decode", errors
        missing = [node for block in resources if (node := block.get(_NOT_READ)) and node.text == "null"]
        file.write_bytes(generated.replaced((node.value, '"unknown"') for node in missing))
        errors = _errors(space, "-out=saved.tfplan")
        return "decodes, but its generated configuration is refused" if errors else "", errors


def _import_block(address: str, found: Found) -> str:
    # OpenTofu refuses its own generated configuration if the block names the provider that the type implies.
    provider = "" if address.startswith("stratiform_") else "provider = stratiform\n"
    return f"import {{\n{provider}to = {address}\nid = {_quoted(found.id)}\n}}\n"


def _errors(space: Workspace, option: str) -> tuple[str, ...]:
    done = space.run("plan", "-json", "-input=false", option, check=False, timeout=None)
    events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    errors = [event["diagnostic"] for event in events if event["@level"] == "error" and "diagnostic" in event]
    said = tuple(dict.fromkeys(f"{error['summary']}: {error['detail']}" for error in errors))
    return said or (done.stdout,) if done.returncode else ()


def verdict_on(found: Found, change: dict) -> Verdict:
    """`change` is from the plan's JSON form."""
    if change["actions"] == ["no-op"]:
        return Verdict(found)
    if change["actions"] != ["update"]:
        paths = (".".join(map(str, path)) for path in change.get("replace_paths", ()))
        return Verdict(found, "decodes, but its generated configuration would replace it", tuple(paths))
    changed = tuple(path for path in _differences(change["before"], change["after"]) if path != _NOT_READ)
    return Verdict(found, "decodes, but its generated configuration plans an update" if changed else "", changed)


def _differences(before: object, after: object, path: str = "") -> Iterator[str]:
    """The paths at which two values differ. The values are left out, since they may be secret."""
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), f"{path}.{key}")
    elif before != after and (before or after):
        yield path.removeprefix(".")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("${", "$${").replace("%{", "%%{")
