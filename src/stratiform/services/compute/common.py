"""The methods and fields that Compute Engine's types share."""

from stratiform.schema import REPLACE, Method, Read, RequestId, Response, block, mapping, text


def method(http: str, path: str, fingerprint: str = "") -> Method:
    """Every write to Compute Engine takes a request id, and returns one of its operations."""
    return Method(http, path, Response.COMPUTE_OPERATION, RequestId.QUERY, fingerprint)


INSERT = method("POST", "{parent}")
DELETE = method("DELETE", "{self}")

SELF_LINK = text("self_link", "Its URL.", output=True)
# fmt: off
PARAMS = block("params", "Settings that Google takes at create and never reports.",
        update=REPLACE, read=Read.NEVER, fields=[
    mapping("resource_manager_tags", "Tags to bind to it, as `tagKeys/ID` to `tagValues/ID`."),
])
# fmt: on
