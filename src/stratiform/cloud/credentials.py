"""Access tokens, from whichever credentials the user named."""

import json
import threading
import warnings
from pathlib import Path
from typing import Any

from stratiform.cloud.access import DEFAULT_SCOPES, Access
from stratiform.cloud.errors import ApiError
from stratiform.cloud.services import base_url, path_to
from stratiform.values import Problem

_WAYS_IN = "Run `gcloud auth application-default login`, or set `credentials` or `access_token` on the provider."


class Tokens:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._lock = threading.Lock()
        self._credentials: Any = None
        self.renewable = not access.access_token or bool(access.impersonate)

    def current(self, *, refused: str | None = None) -> str:
        """A valid token, and a new one if the current one was `refused`."""
        if not self.renewable:
            return str(self._access.access_token)
        with self._lock:
            self._credentials = self._credentials or _load(self._access)
            if not self._credentials.valid or self._credentials.token == refused:
                _refresh(self._credentials)
            return str(self._credentials.token)


def _load(access: Access) -> Any:
    import google.auth.impersonated_credentials

    auth: Any = google.auth
    source = _source(access, DEFAULT_SCOPES if access.impersonate else access.scopes)
    if not access.impersonate:
        return source
    account = path_to("projects/-/serviceAccounts/{account}", {"account": access.impersonate})
    endpoint = base_url("iam_credentials", access.endpoints.get("iam_credentials"))
    return auth.impersonated_credentials.Credentials(
        source,
        access.impersonate,
        list(access.scopes),
        delegates=[f"projects/-/serviceAccounts/{name.rpartition('/')[2]}" for name in access.delegates],
        iam_endpoint_override=f"{endpoint}{account}:generateAccessToken",
    )


def _source(access: Access, scopes: tuple[str, ...]) -> Any:
    import google.auth.exceptions
    import google.oauth2.credentials

    auth: Any = google.auth
    oauth2: Any = google.oauth2
    if access.access_token:
        return oauth2.credentials.Credentials(access.access_token)
    with warnings.catch_warnings(action="ignore"):
        if not access.credentials:
            try:
                return auth.default(scopes)[0]
            except google.auth.exceptions.DefaultCredentialsError:
                raise Problem("No usable Google credentials were found", _WAYS_IN) from None
        try:
            return auth.load_credentials_from_dict(_key(access.credentials), scopes)[0]
        except (google.auth.exceptions.GoogleAuthError, ValueError, OSError, AttributeError):
            # Neither the value nor the library's message is shown: either may hold the key.
            detail = "`credentials` must be the path of a readable JSON key file, or the whole of that file's text."
            raise Problem("The credentials are not a Google key", detail) from None


def _key(path_or_json: str) -> Any:
    inline = path_or_json.lstrip("\ufeff").startswith("{")
    return json.loads(path_or_json.encode() if inline else Path(path_or_json).expanduser().read_bytes())


def _refresh(credentials: Any) -> None:
    from google.auth import exceptions
    from google.auth.transport.requests import Request

    try:
        credentials.refresh(Request())
    except exceptions.GoogleAuthError as failure:
        if isinstance(failure, exceptions.TransportError) or failure.retryable:
            raise ApiError("POST", "to the token service", 0, None, "it gave no usable reply.") from None
        raise Problem("Google refused the credentials", f"{failure.args[0]}\n\n{_WAYS_IN}") from None
