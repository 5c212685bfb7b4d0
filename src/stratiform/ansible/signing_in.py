"""From the options that every module shares to a provider."""

import os
from collections.abc import Mapping
from typing import Any

from stratiform.ansible.wording import AnsibleRemedies
from stratiform.engine import PROVIDER, Provider
from stratiform.engine.configuration import configuration
from stratiform.engine.validate import validate
from stratiform.values import Problem

SETTINGS = (
    "access_token",
    "scopes",
    "impersonate_service_account",
    "impersonate_service_account_delegates",
    "billing_project",
    "user_project_override",
    "request_reason",
    "request_timeout",
    "poll_interval",
    "preflight",
)
"""The provider's arguments that are options under their own names."""
_KEYS = ("service_account_file", "service_account_contents")
AUTH_KINDS = {"application": (), "serviceaccount": _KEYS, "accesstoken": ("access_token",), "machineaccount": ()}
"""Each way to sign in, with the options that may hold its secret."""


def provider_for(options: Mapping[str, Any]) -> Provider:
    """With an `auth_kind`, only its own options count, since the others may have come from the environment."""
    auth_kind = options.get("auth_kind")
    secrets = AUTH_KINDS[auth_kind] if auth_kind else (*_KEYS, "access_token")
    given = [name for name in secrets if options.get(name)]
    if len(given) > 1:
        raise Problem("Conflicting arguments", f"Set only one of `{'`, `'.join(given)}`.")
    if auth_kind and secrets and not given:
        raise Problem("Missing argument", f"`auth_kind: {auth_kind}` needs `{'` or `'.join(secrets)}`.")
    settings = {name: options.get(name) for name in SETTINGS if name != "access_token"}
    settings |= {"credentials" if name in _KEYS else name: options[name] for name in given}
    settings |= {"project": options.get("project"), "add_terraform_attribution_label": False}
    for note in validate(PROVIDER, configuration(PROVIDER.fields, settings)):
        raise Problem(note.summary, note.detail)
    machine_account = (options.get("service_account_email") or "default") if auth_kind == "machineaccount" else None
    origin = f"`{given[0]}`" if given else ""
    return Provider(settings, os.environ, remedies=AnsibleRemedies(), machine_account=machine_account, origin=origin)
