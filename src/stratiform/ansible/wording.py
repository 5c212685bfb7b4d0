"""The engine's messages and the declarations' descriptions, in Ansible's words."""

import re

from stratiform.engine import Remedies
from stratiform.engine.provider import VARIABLES
from stratiform.schema import Kind, Resource
from stratiform.values import Diagnostic, Problem, State

_PHRASES = {
    "`credentials`": "`service_account_file`",
    "State holds": "It is",
    " on the provider.": " on the task.",
    " on the resource or the provider.": " on the task.",
    "The provider's region is not used.": "GOOGLE_REGION is not used.",
    ", not to the provider's region": "",
    "The apply will refuse it.": "Outside check mode, the task fails.",
    "Apply again": "Run the task again",
    "the next apply": "the next run",
    "The next plan": "The next run",
    "a later plan": "a later run",
    "This plan": "This task",
    " to DELETE and apply.": " to DELETE.",
    " Apply it before the destroy.": "",
    " and apply that first. If this configuration manages them, take their `managed_zone` from this resource's `id`, "
    "so that they are deleted before it.": ".",
    "the provider's region": "GOOGLE_REGION",
    "an apply": "a task",
    "An apply": "A task",
    "the apply": "the task",
    "a destroy": "a delete",
}


class AnsibleRemedies(Remedies):
    replace = "run the task with `force_replace: true`"
    allow_replace = "set `allow_replace: true`"
    skip_checks = "set `preflight: false`"
    create_first = "create its successor in an earlier task"

    def manage(self, resource: Resource, state: State) -> str:
        return "run the task again."

    def supply(self, name: str) -> str:
        variables = VARIABLES.get(name)
        return f"Set `{name}` on the task" + (f", or {variables[0]} in its environment." if variables else ".")


def message(resource: Resource, note: Diagnostic | Problem) -> str:
    return reworded(resource, f"{note.summary}: {note.detail}" if note.detail else note.summary)


def reworded(resource: Resource, text: str) -> str:
    """A setting is written as YAML, and a path has no index for a block that occurs at most once."""
    for ours, theirs in _PHRASES.items():
        text = text.replace(ours, theirs)

    def unindexed(path: re.Match[str]) -> str:
        steps = path[0].split(".")
        for depth, step in enumerate(steps):
            field = resource.by_path.get(re.sub(r"\[\d+\]", "", ".".join(steps[: depth + 1])))
            steps[depth] = step.removesuffix("[0]") if field and field.kind is Kind.BLOCK else step
        return ".".join(steps)

    return re.sub(r"`(\w+) = ", r"`\1: ", re.sub(r"(?:\w+\[\d+\]\.?)+", unindexed, text))
