"""The advice in the engine's messages, in Terraform's words."""

import json

from stratiform.engine import Remedies
from stratiform.engine.identity import id_of
from stratiform.schema import Resource
from stratiform.values import Path, State, describe


class TerraformRemedies(Remedies):
    replace = "apply with `-replace`"
    skip_checks = "set `preflight = false` on the stratiform provider"
    create_first = "add `lifecycle { create_before_destroy = true }`"

    def manage(self, resource: Resource, state: State) -> str:
        quoted = json.dumps(id_of(resource, state)).replace("${", "$${").replace("%{", "%%{")
        return (
            "add this block, with the resource's own name for NAME:"
            f"\n\n  import {{\n    to = {resource.name}.NAME\n    id = {quoted}\n  }}"
        )

    def ignore(self, path: Path) -> str:
        return f"add `{describe(path)}` to `ignore_changes`"

    def keep_late_create(self, resource: Resource) -> str:
        return (
            "Terraform marked it as tainted when we gave up waiting. If this plan replaces it, you can keep it: run "
            f"`terraform untaint {resource.name}.NAME` (or `tofu untaint`), with the resource's own address."
        )
