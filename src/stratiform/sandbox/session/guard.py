"""The variables that stop a `tofu` or `terraform` that was started around the wrapper, by its full path.

Such a program would compare real state with the sandbox, and record that everything is gone. No variable can replace
its backend, so it is given an option that it does not know. It prints the option and exits before it opens any state.
"""

import shlex
from collections.abc import Mapping

OPTION = "-The Stratiform sandbox protects your state. Start tofu or terraform by its name, and not by its full path."
WORKSPACE = "stratiform-sandbox"
"""A last defence, for a script that clears the option: it gets a workspace that is not the user's."""
_USER_WORKSPACE = "STRATIFORM_SANDBOX_WORKSPACE"
# Scripts often set TF_CLI_ARGS, so each command that can write state has the option in its own variable too.
_WRITERS = (
    *("apply", "destroy", "force_unlock", "import", "init", "plan", "refresh", "taint", "untaint"),
    *("state_mv", "state_push", "state_replace_provider", "state_rm"),
    *("workspace_delete", "workspace_new", "workspace_select"),
)


def variables(outer: Mapping[str, str]) -> dict[str, str]:
    option = shlex.quote(OPTION)
    names = ("TF_CLI_ARGS", *(f"TF_CLI_ARGS_{command}" for command in _WRITERS))
    guarded = {name: f"{option} {outer.get(name, '').replace(option, '').strip()}".strip() for name in names}
    return {**guarded, "TF_WORKSPACE": WORKSPACE, _USER_WORKSPACE: users_workspace(outer)}


def users_workspace(environment: Mapping[str, str]) -> str:
    """What TF_WORKSPACE would be without the guard."""
    workspace = environment.get("TF_WORKSPACE", "")
    return environment.get(_USER_WORKSPACE, "") if workspace == WORKSPACE else workspace


def users_arguments(value: str) -> list[str]:
    """The words of a TF_CLI_ARGS variable, without the guard."""
    return [word for word in shlex.split(value) if word != OPTION]
