"""Which provider configuration of ours stands for which of upstream's.

The names alone tell, so nothing is recorded: `google.west` is `stratiform.west`, `google-beta` is
`stratiform.google-beta`, and `google-beta.west` is `stratiform.google-beta_west`.
"""

from stratiform.adoption.configuration import Module, ProviderName
from stratiform.hcl import Node, editing

OURS = "stratiform"
GOOGLE = "google"
UPSTREAM_TYPES = (GOOGLE, "google-beta")


def is_upstream(module: Module, provider: ProviderName) -> bool:
    return module.provider_type(provider.name) in UPSTREAM_TYPES


def counterpart(module: Module, provider: ProviderName) -> ProviderName:
    """Ours for one of upstream's, and upstream's for one of ours."""
    if provider.name == GOOGLE:
        return ProviderName(OURS, provider.alias)
    if provider.name != OURS:
        return ProviderName(OURS, "_".join(filter(None, provider)))
    names = {*module.requirements, *UPSTREAM_TYPES} - {GOOGLE}
    for name in sorted(names, key=len, reverse=True):
        if is_upstream(module, ProviderName(name)) and f"{provider.alias}_".startswith(f"{name}_"):
            return ProviderName(name, provider.alias[len(name) + 1 :])
    return ProviderName(GOOGLE, provider.alias)


def counterpart_text(module: Module, node: Node) -> str:
    """The counterpart of a reference to a provider, written the same way: in quotes or not, and with its key."""
    _, bracket, key = node.expression.partition("[")
    text = f"{counterpart(module, ProviderName.parse(node.expression))}{bracket}{key}"
    return text if node.string is None else editing.quoted(node.file, text)
