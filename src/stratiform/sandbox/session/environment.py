"""The variables that point Google's clients at a sandbox, and at nothing else."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from stratiform.sandbox.core.service import all_services
from stratiform.sandbox.session.sign_in import TOKEN

PYTHON_PATH = Path(__file__).with_name("python_path")
UNSET = ("CLOUDSDK_PROXY_ADDRESS", "CLOUDSDK_PROXY_PORT", "CLOUDSDK_PROXY_TYPE")
"""These would take gcloud around the sandbox's proxy, and it does not accept them empty."""
# Settings that would make a client sign in. Empty means unset.
_SILENCED = (
    "CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT",
    "GCLOUD_KEYFILE_JSON",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_KEYFILE_JSON",
    "GOOGLE_CREDENTIALS",
    "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",
)


def client_environment(url: str, token: str = TOKEN) -> dict[str, str]:
    address = urlsplit(url).netloc
    # The sandbox is the proxy too, and answers 403 to everything that it is asked to pass on.
    proxies = {"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": "127.0.0.1,localhost"}
    return {
        "STRATIFORM_SANDBOX_URL": url,
        "STRATIFORM_SANDBOX_TOKEN": token,
        **{name: url + path for service in all_services() for name, path in service.endpoints.items()},
        "GOOGLE_OAUTH_ACCESS_TOKEN": token,
        "CLOUDSDK_AUTH_ACCESS_TOKEN": token,
        **dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_IP", "GCE_METADATA_ROOT"), address),
        "NO_GCE_CHECK": "true",
        "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
        "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
        "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
        "CHECKPOINT_DISABLE": "1",
        **proxies,
        **{name.upper(): value for name, value in proxies.items()},
        **dict.fromkeys(_SILENCED, ""),
    }


def python_environment(outer: Mapping[str, str]) -> dict[str, str]:
    """Makes every Python run the `sitecustomize` that points Google's libraries at the sandbox."""
    others = [entry for entry in outer.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", str(PYTHON_PATH))]
    return {"PYTHONPATH": os.pathsep.join([str(PYTHON_PATH), *others])}
