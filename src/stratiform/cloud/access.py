"""How to reach Google, and as whom."""

from collections.abc import Mapping
from typing import NamedTuple

DEFAULT_SCOPES = ("https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email")


class Federation(NamedTuple):
    """The provider's `external_credentials` block: workload identity federation with no file."""

    audience: str
    service_account_email: str
    identity_token: str

    def __repr__(self) -> str:
        return "Federation(...)"


class Access(NamedTuple):
    endpoints: Mapping[str, str | None]
    credentials: str | None = None
    access_token: str | None = None
    impersonate: str | None = None
    delegates: tuple[str, ...] = ()
    scopes: tuple[str, ...] = DEFAULT_SCOPES
    billing_project: str | None = None
    user_project_override: bool = False
    request_reason: str | None = None
    request_timeout: float = 120
    poll_interval: float | None = None
    federation: Federation | None = None
    quota_project: str | None = None
    origin: str = "`credentials`"
    """The argument or variable that gave the token, key or federation, for messages."""
    machine_account: str | None = None
    """Sign in as this service account of the VM that we run in, whatever other credentials there are."""

    def __repr__(self) -> str:
        return "Access(...)"
