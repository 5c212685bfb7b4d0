"""The names that configurations and programs rely on, one to a line."""

import json
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import typer.main

import stratiform
from stratiform.cli.main import app

MODULES = Path(stratiform.__file__).parents[2] / "modules"
KINDS = {"resource_schemas": "resource", "data_source_schemas": "data", "ephemeral_resource_schemas": "ephemeral"}


def interface(workspace):
    """The workspace's configuration must use the provider."""
    schemas = json.loads(workspace.run("providers", "schema", "-json").stdout)["provider_schemas"]
    [schema] = schemas.values()
    lines = {*_block("provider", schema["provider"]["block"]), *_command("stratiform", typer.main.get_command(app))}
    for key, kind in KINDS.items():
        for name, declared in schema[key].items():
            lines.update(_block(f"{kind} {name}", declared["block"]))
    return lines | {*_modules(), *_exports()}


def _block(path, block):
    """A line for each attribute and block, with its type and whether it must be set."""
    for name, attribute in block.get("attributes", {}).items():
        yield from _attribute(f"{path}.{name}", attribute)
    for name, nested in block.get("block_types", {}).items():
        use = "required" if nested.get("min_items") else "optional"
        yield f"{path}.{name}: {nested['nesting_mode']} of {use} blocks"
        yield from _block(f"{path}.{name}", nested["block"])


def _attribute(path, attribute):
    use = "required" if attribute.get("required") else "optional" if attribute.get("optional") else "output"
    if nested := attribute.get("nested_type"):
        yield f"{path}: {use} {nested['nesting_mode']}"
        yield from _block(path, nested)
    else:
        yield from _type(path, use, attribute["type"])


def _type(path, use, spelled):
    """An object's attributes get a line each, since it may gain more."""
    words = []
    while isinstance(spelled, list):
        word, spelled = spelled
        words.append(word)
    if isinstance(spelled, dict):
        for name, inner in spelled.items():
            yield from _type(f"{path}.{name}", use, inner)
    else:
        words.append(spelled)
    yield f"{path}: {use} {' of '.join(words)}"


def _command(path, command):
    yield f"command {path}"
    for parameter in command.params:
        yield from (f"command {path} {flag}" for flag in parameter.opts if flag.startswith("-"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", inner)


def _modules():
    for file in MODULES.glob("*/*.tf"):
        for kind, name in re.findall(r'(?m)^(variable|output) "(\w+)"', file.read_text()):
            yield f"module {file.parent.name} {kind} {name}"


def _exports():
    for package in pkgutil.iter_modules(stratiform.__path__, "stratiform."):
        yield from (f"export {package.name}.{name}" for name in getattr(import_module(package.name), "__all__", ()))


def is_kept(line, today):
    """An output may become an argument, and a required argument may become optional."""
    return line in today or re.sub(r"\b(required|output) ", "optional ", line) in today
