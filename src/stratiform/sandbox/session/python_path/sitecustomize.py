"""Points Google's Python libraries at the sandbox. Python runs this at its start, because it is on PYTHONPATH.

No variable sets Dataproc's endpoint or a Python client's token, so each library is changed as it is imported. The
Python may be any on the machine, so the files in this directory import nothing from Stratiform.
"""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_URL = os.environ.get("STRATIFORM_SANDBOX_URL", "")
_TOKEN = os.environ.get("STRATIFORM_SANDBOX_TOKEN", "")
_PROJECT_VARIABLES = ("GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT")
# Google's endpoints, each with its path in the sandbox.
_ENDPOINTS = {
    r"https://([a-z0-9-]+-)?dataproc\.googleapis\.com(:443)?/": "/dataproc/",
    r"https://dataproc\.[a-z0-9-]+\.rep\.googleapis\.com(:443)?/": "/dataproc/",
    r"https://storage\.googleapis\.com(:443)?/": "/",
}


def _credentials(module: str = "google.oauth2.credentials") -> Any:
    return importlib.import_module(module).Credentials(_TOKEN)


def _project() -> str | None:
    return next(filter(None, map(os.environ.get, _PROJECT_VARIABLES)), None)


def _patch_default(module: Any) -> None:
    module.default = lambda *_, **__: (_credentials(), _project())


def _patch_default_async(module: Any) -> None:
    module.default_async = lambda *_, **__: (_credentials("google.oauth2._credentials_async"), _project())


def _patch_requests(module: Any) -> None:
    """Every REST call gets the sandbox's token, whatever credentials its client was given."""
    send = module.AuthorizedSession.request

    @functools.wraps(send)
    def request(session: Any, method: str, url: str, *positional: Any, **named: Any) -> Any:
        session.credentials = _credentials()
        # The token cannot be refreshed, and the attempt would hide the sandbox's own message.
        session._refresh_status_codes = ()
        for endpoint, path in _ENDPOINTS.items():
            if found := re.match(endpoint, url):
                url = _URL + path + url[found.end() :]
        return send(session, method, url, *positional, **named)

    module.AuthorizedSession.request = request


def _patch_grpc(module: Any) -> None:
    def create_channel(*_: Any, **__: Any) -> Any:
        bridge = importlib.import_module("_stratiform_grpc")
        return bridge.channel(_URL, _TOKEN, is_async=module.__name__.endswith("_async"))

    module.create_channel = create_channel


_PATCHES = {
    "google.auth._default": _patch_default,
    "google.auth._default_async": _patch_default_async,
    "google.auth.transport.requests": _patch_requests,
    "google.api_core.grpc_helpers": _patch_grpc,
    "google.api_core.grpc_helpers_async": _patch_grpc,
}


class _PatchingFinder:
    """Finds a module as Python would, and patches it once it has been loaded."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _PATCHES else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_patch(module: Any) -> None:
                load(module)
                # The modules in a zip file share one loader.
                if module.__name__ == name:
                    _PATCHES[name](module)

            spec.loader.exec_module = load_and_patch  # type: ignore[method-assign]
        return spec


def _run_hidden_sitecustomize() -> None:
    """Python runs only the first sitecustomize on its path, so this one runs the next."""
    later = sys.path[sys.path.index(os.path.dirname(__file__)) + 1 :]  # noqa: PTH120 (pathlib is slow to import)
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if __name__ == "sitecustomize":
    if _URL:
        sys.meta_path.insert(0, _PatchingFinder())
    _run_hidden_sitecustomize()
