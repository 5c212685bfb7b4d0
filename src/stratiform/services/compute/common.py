"""The methods, fields and defaults that Compute Engine's types share."""

from collections.abc import Iterator

from stratiform.engine import Lookup, Session
from stratiform.schema import REPLACE, Method, Read, RequestId, Response, block, mapping, text
from stratiform.values import Doubt, Json, Problem, State, as_text, as_text_map


def method(http: str, path: str, fingerprint: str = "") -> Method:
    """Every write to Compute Engine takes a request id, and returns one of its operations."""
    return Method(http, path, Response.COMPUTE_OPERATION, RequestId.QUERY, fingerprint)


def find_with_partner_metadata(lookup: Lookup) -> Json | None:
    """A VM or a template. The beta API shows partner metadata only in its full view."""
    if lookup.beta:
        return lookup.api.find(lookup.path, {"view": "FULL"})
    return lookup.find(lookup.path, lookup.resource.listed_as)


def own_or_providers(session: Session, config: State, name: str) -> str:
    """A data source's project or region, which defaults to the provider's."""
    value = as_text(config[name] or session.provider.settings[name])
    if not value:
        raise Problem(f"No {name} is set", f"Set `{name}` on the data source or on the stratiform provider.", (name,))
    return value


def _tags_have_one_format(params: State) -> Iterator[Doubt]:
    for key, value in as_text_map(params["resource_manager_tags"]).items():
        if key.startswith("tagKeys/") != value.startswith("tagValues/"):
            detail = f'A tag is `tagKeys/ID` with `tagValues/ID`, or two names. "{key}" = "{value}" mixes the two.'
            yield Doubt("Google may refuse this tag", detail, ("resource_manager_tags",))


INSERT = method("POST", "{parent}")
DELETE = method("DELETE", "{self}")

SELF_LINK = text("self_link", "Its URL.", output=True)
# fmt: off
PARAMS = block("params", "Settings that Google takes at create and never reports.",
        update=REPLACE, read=Read.NEVER, rules=(_tags_have_one_format,), fields=[
    mapping("resource_manager_tags", "Tags to bind to it, as `tagKeys/ID` to `tagValues/ID`."),
])
# fmt: on
