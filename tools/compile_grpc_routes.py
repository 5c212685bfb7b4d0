"""List Dataproc's gRPC methods with their REST equivalents, as google-cloud-dataproc has them.

Run `python -m tools.compile_grpc_routes` after upgrading that package. It keeps them in private classes, so the sandbox
ships this table and does not read them from the user's version.
"""

import json
import pkgutil
import re
from importlib import import_module
from types import SimpleNamespace

from google.cloud.dataproc_v1 import services

from stratiform.sandbox.session.environment import PYTHON_PATH

ROUTES = PYTHON_PATH / "grpc_routes.json"


def _type_name(message):
    if message is None or message is type(None):
        return "google.protobuf.Empty"
    return (message.pb() if hasattr(message, "pb") else message).DESCRIPTOR.full_name


def _routes(service):
    package, name = f"{services.__name__}.{service}.transports", service.title().replace("_", "")
    grpc = getattr(import_module(f"{package}.grpc"), f"{name}GrpcTransport")
    rest = getattr(import_module(f"{package}.rest_base"), f"_Base{name}RestTransport")
    # Each method is a property of the transport, which asks its channel for a stub by the method's path.
    transport = SimpleNamespace(_stubs={}, _logged_channel=SimpleNamespace(unary_unary=lambda path, **_: path))
    for method, described in vars(rest).items():
        if method.startswith("_Base"):
            stub = getattr(grpc, re.sub(r"\B([A-Z])", r"_\1", method.removeprefix("_Base")).lower()).fget
            types = map(_type_name, stub.__annotations__["return"].__args__)
            yield stub(transport), [*types, described._get_http_options()]


def compile_routes():
    """The table as text, one method a line."""
    routes = dict(route for service in pkgutil.iter_modules(services.__path__) for route in _routes(service.name))
    return "{\n" + ",\n".join(f'"{path}": {json.dumps(route)}' for path, route in sorted(routes.items())) + "\n}\n"


if __name__ == "__main__":
    ROUTES.write_text(compile_routes())
