"""The floor: a provider that only echoes state, behind the plugin's own server, and so with mutual TLS.

It loads no engine and sends no request. Its schemas are Stratiform's, from the folder that FLOOR_SCHEMAS names.
"""

import json
import os
from pathlib import Path

from stratiform.plugin.__main__ import main


class Echo:
    def UpgradeResourceState(self, request):
        return {"state": {"json": request.raw.json}}

    def UpgradeResourceIdentity(self, request):
        from stratiform.plugin.wire import pack

        return {"identity": {"identity_data": pack(json.loads(request.raw.json))}} if request.raw.json else {}

    def ReadResource(self, request):
        return {"state": request.current_state, "private": request.private}

    def PlanResourceChange(self, request):
        return {"state": request.prior_state, "private": request.prior_private, "legacy_type_system": True}

    def __getattr__(self, _):
        return lambda _: {}


def answer(name: str, request: bytes) -> bytes:
    if name in ("GetProviderSchema", "GetResourceIdentitySchemas"):
        return Path(os.environ["FLOOR_SCHEMAS"], name).read_bytes()
    from stratiform.plugin.wire import respond

    return respond(Echo(), name, request).SerializeToString()


if __name__ == "__main__":
    main(lambda: answer)
