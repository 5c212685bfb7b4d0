"""The floor: a provider that only echoes state, behind the plugin's own server, and so with mutual TLS.

It loads no engine and sends no request. Its schemas are Stratiform's, from the file that FLOOR_SCHEMAS names.
"""

import json
import os
from pathlib import Path

from stratiform.plugin.__main__ import main


def load_calls() -> object:
    import msgpack

    from stratiform.plugin.wire import Message, pack

    def schemas(call: str) -> Message:
        return msgpack.unpackb(Path(os.environ["FLOOR_SCHEMAS"]).read_bytes())[call]

    class Echo:
        def GetProviderSchema(self, _):
            return schemas("GetProviderSchema")

        def GetResourceIdentitySchemas(self, _):
            return schemas("GetResourceIdentitySchemas")

        def UpgradeResourceState(self, request):
            return {"state": {"json": request.raw.json}}

        def UpgradeResourceIdentity(self, request):
            return {"identity": {"identity_data": pack(json.loads(request.raw.json))}} if request.raw.json else {}

        def ReadResource(self, request):
            return {"state": request.current_state, "private": request.private}

        def PlanResourceChange(self, request):
            return {"state": request.prior_state, "private": request.prior_private, "legacy_type_system": True}

        def __getattr__(self, _):
            return lambda _: {}

    return Echo()


if __name__ == "__main__":
    main(load_calls)
