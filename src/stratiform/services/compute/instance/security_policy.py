"""An interface's Cloud Armor policy. Google holds it in each access config, and sets it with a method of its own."""

from stratiform.engine import PatchRequest, Transition
from stratiform.engine.steps import BestEffort, Refusal, Step, Steps
from stratiform.schema.codecs import expand_link, same_link
from stratiform.services.compute.instance.methods import SECURITY_POLICY
from stratiform.values import UNKNOWN, Json, Problem, State, as_blocks, as_text, first, known_blocks, lookup

_BLOCKS = ("access_config", "ipv6_access_config")


def adjust_state(state: State) -> None:
    for interface in as_blocks(state["network_interface"]):
        configs = [config for name in _BLOCKS for config in as_blocks(interface[name])]
        interface["security_policy"] = as_text(first(configs).get("security_policy"))


def change(request: PatchRequest) -> Steps:
    update, steps = request.transition, []
    for _, path, _, policy in request.changes:
        position = int(path[1])
        if not any(as_blocks(update.planned["network_interface"])[position][name] for name in _BLOCKS):
            detail = "A policy guards external addresses. Add an `access_config` or an `ipv6_access_config`."
            return [Refusal(Problem("The interface has no address for its security_policy", detail, path))]
        steps.append(_step(update, position, as_text(policy)))
    return steps


def restore(update: Transition, position: int) -> Steps:
    """The step that gives the interface's policy to an access config that an update has made anew."""
    planned, stored = (as_blocks(state["network_interface"])[position] for state in (update.planned, update.prior))
    policy = as_text((stored if planned["security_policy"] is UNKNOWN else planned)["security_policy"])
    return [_step(update, position, policy)] if policy else []


def after_create(create: Transition) -> Steps:
    steps = []
    for position, interface in known_blocks(create.planned["network_interface"]):
        if policy := as_text(interface["security_policy"]):
            step = _step(create, position, policy)._replace(skip_if_done=False)
            path = ("network_interface", position, "security_policy")
            steps.append(BestEffort([step], "The new VM does not have its security_policy", "Apply again.", path))
    return steps


def _step(vm: Transition, position: int, policy: str) -> Step:
    assert SECURITY_POLICY.api_method
    link = expand_link(policy, "regions/{region}/securityPolicies", vm.place)

    def body(live: Json) -> Json:
        name = lookup(live, ("networkInterfaces", position, "name"))
        return Json({"networkInterfaces": [name], "securityPolicy": link})

    def done(live: Json) -> bool:
        interface = lookup(live, ("networkInterfaces", position)) or {}
        configs = [*interface.get("accessConfigs", ()), *interface.get("ipv6AccessConfigs", ())]
        return all(same_link(link, config.get("securityPolicy", "")) for config in configs)

    return Step(SECURITY_POLICY.api_method, f"set the security policy of nic{position}", body, done=done)
