"""Resource identities, which Terraform stores beside state. OpenTofu ignores them."""

import os

from stratiform.plugin.wire import Message, pack
from stratiform.schema import Resource
from stratiform.values import Problem, State, known

_VERSION = 1
_SWITCH = {"true": True, "1": True, "false": False, "0": False, "": False}


def is_served(resource: Resource) -> bool:
    """Whether the type has an identity. It cannot depend on state, because Terraform asks before it shows us any.

    Terraform writes the identity's version into state even with no identity, and refuses a provider whose version is
    lower. So a type that upstream gave an identity late can match either the earlier releases or the later ones.
    """
    if not resource.identity_variable:
        return bool(resource.identity)
    value = os.environ.get(resource.identity_variable, "").strip().lower()
    if value not in _SWITCH:
        raise Problem(f"Invalid {resource.identity_variable}", f'It must be true or false, not "{value}".')
    return _SWITCH[value]


def schema(resource: Resource) -> Message:
    attributes = []
    for name in resource.identity:
        use = "required_for_import" if resource.by_path[name].required else "optional_for_import"
        attributes.append({"name": name, "type": b'"string"', use: True})
    return {"version": _VERSION, "identity_attributes": attributes}


def of(resource: Resource, state: State | None) -> Message | None:
    identity = {name: state[name] for name in resource.identity} if state and is_served(resource) else {}
    return {"identity_data": pack(identity)} if identity and known(identity) else None
