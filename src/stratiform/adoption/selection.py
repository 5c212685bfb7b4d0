"""Which resources a command is about, given `--only`."""

from collections.abc import Sequence
from difflib import get_close_matches

from stratiform.adoption.configuration import Configuration, Resource
from stratiform.catalog import RESOURCES
from stratiform.hcl import names_in
from stratiform.values import Problem


def is_shared_type(resource: Resource) -> bool:
    """Whether both we and upstream serve it."""
    return not resource.mode and resource.type in RESOURCES and resource.type.startswith("google_")


def select(configuration: Configuration, only: Sequence[str]) -> list[Resource]:
    """The resources that the addresses name, or all if there is no address. A module stands for all that is in it."""
    if not only:
        return configuration.resources
    wanted = {address for text in only for address in _named(configuration, text.strip())}
    chosen = [resource for resource in configuration.resources if wanted.intersection(resource.addresses)]
    for resource in filter(is_shared_type, chosen):
        if others := [address for address in resource.addresses if address not in wanted]:
            named = next(filter(wanted.__contains__, resource.addresses))
            detail = f"one block declares it and {', '.join(others)}. Give --only for each of them."
            raise Problem(f"{named} cannot move alone", detail)
    return chosen


def _named(configuration: Configuration, text: str) -> list[str]:
    plain = ".".join(names_in(text))
    if plain and "[" in text:
        raise Problem(f"{text} is one instance", f"all instances share a provider, so give --only {plain}.")
    everything = {address: resource for resource in configuration.resources for address in resource.addresses}
    if text in everything and (everything[text].mode or everything[text].type not in RESOURCES):
        kind = "data sources and ephemeral resources" if everything[text].mode else everything[text].type
        raise Problem(f"{text} cannot move", f"Stratiform does not take over {kind}.")
    modules = [prefix.removesuffix(".") for module in configuration.modules for prefix in module.prefixes if prefix]
    if text not in everything and text not in modules:
        close = get_close_matches(text.lower(), [*everything, *modules], 1)
        hint = f"did you mean {close[0]}?" if close else "give an address such as module.a.google_compute_network.main."
        raise Problem(f"The configuration has no resource or module '{text}'", hint)
    return [address for address in everything if f"{address}.".startswith(f"{text}.")]
