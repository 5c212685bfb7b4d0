"""A network's in-place requests."""

from stratiform.schema import Body, Patch
from stratiform.services.compute.common import method

_PATCH = method("PATCH", "{self}")

MTU = Patch(_PATCH)
IPV6 = Patch(_PATCH)
ROUTING = Patch(_PATCH, body=Body.GROUP)
