"""A VM's methods, and the patch that each argument names. A patch with no method has several, chosen by its steps."""

from stratiform.schema import Body, Method, Patch
from stratiform.services.compute.common import method

RUNNING, TERMINATED, SUSPENDED = "RUNNING", "TERMINATED", "SUSPENDED"


def post(verb: str, fingerprint: str = "") -> Method:
    return method("POST", f"{{self}}/{verb}", fingerprint)


def _while_stopped(api_method: Method, body: Body = Body.CHANGED, part: str = "") -> Patch:
    """A patch that needs the VM stopped. These go after the others, so that it is down for as short as can be."""
    return Patch(api_method, order=1, needs=TERMINATED, body=body, part=part)


_PUT = method("PUT", "{self}", "fingerprint")
_SET_LABELS = post("setLabels", "labelFingerprint")
UPDATE_INTERFACE = method("PATCH", "{self}/updateNetworkInterface", "fingerprint")

WHOLE = Patch(_PUT, order=-1, body=Body.LIVE)
PARAMS = Patch(_PUT, body=Body.LIVE)
LABELS = Patch(_SET_LABELS)
METADATA = Patch(post("setMetadata", "metadata.fingerprint"))
TAGS = Patch(post("setTags", "tags.fingerprint"), part="tags")
PROTECTION = Patch(post("setDeletionProtection"))
SCHEDULING = Patch(post("setScheduling"), body=Body.LIVE, part="scheduling")
POLICIES = Patch()
PARTNER_METADATA = Patch(post("patchPartnerMetadata"))
SECURITY_POLICY = Patch(post("setSecurityPolicy"))

DISK_SIZE = Patch(post("resize"))
DISK_LABELS = Patch(_SET_LABELS)
AUTO_DELETE = Patch(post("setDiskAutoDelete"))
ATTACHED_DISKS = Patch()

MACHINE_TYPE = _while_stopped(post("setMachineType"))
CPU_PLATFORM = _while_stopped(post("setMinCpuPlatform"))
ACCOUNT = _while_stopped(post("setServiceAccount"))
PLACEMENT = _while_stopped(post("setScheduling"), Body.LIVE, "scheduling")
FEATURES = _while_stopped(_PUT, Body.LIVE)
DISPLAY = _while_stopped(method("PATCH", "{self}/updateDisplayDevice"), part="displayDevice")
SHIELDING = _while_stopped(method("PATCH", "{self}/updateShieldedInstanceConfig"), part="shieldedInstanceConfig")
MOVE = _while_stopped(UPDATE_INTERFACE)

# An interface is in its new subnet before it gets addresses there, and has IPv6 before it gets an IPv6 range.
INTERFACE_SETTINGS = Patch(UPDATE_INTERFACE, order=2)
IPV6_ACCESS = Patch(UPDATE_INTERFACE, order=3)
ALIAS_RANGES = Patch(UPDATE_INTERFACE, order=3, removes_first=True)
ALIAS_IPV6_RANGES = Patch(UPDATE_INTERFACE, order=3, removes_first=True)
ACCESS = Patch(order=3)
