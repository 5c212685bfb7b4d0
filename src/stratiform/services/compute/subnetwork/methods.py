"""A subnet's in-place requests. Google takes only one kind of change in each."""

from stratiform.schema import Body, Patch
from stratiform.services.compute.common import method

_PATCH = method("PATCH", "{self}", fingerprint="fingerprint")

EXPAND = Patch(method("POST", "{self}/expandIpCidrRange"), order=-2)
GOOGLE_ACCESS = Patch(method("POST", "{self}/setPrivateIpGoogleAccess"), order=-1)
STACK = Patch(_PATCH, body=Body.GROUP)
PURPOSE = Patch(_PATCH)
ROLE = Patch(_PATCH)
LOGGING = Patch(_PATCH)
RANGES = Patch(_PATCH, order=1, removes_first=True)
