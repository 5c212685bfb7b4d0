"""Access tokens, from whichever credentials the user named."""

import json
import threading
import warnings
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import requests

from stratiform.cloud.access import DEFAULT_SCOPES, Access, Federation
from stratiform.cloud.connections import Connections
from stratiform.cloud.credentials import WAYS_TO_SIGN_IN, find_key, not_a_key, read_token
from stratiform.cloud.services import base_url, path_to
from stratiform.cloud.token_service import Refused, TokenService
from stratiform.values import Json, Problem

_OAUTH_URL = "https://oauth2.googleapis.com/token"
_STS_URL = "https://sts.googleapis.com/v1/token"
_AWS_TOKEN_TYPE = "urn:ietf:params:aws:token-type:aws4_request"
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError)

Source = Callable[[], Any]
"""Gets a new token. The result has `token` and `valid`, as google-auth's credentials do."""


class Tokens:
    def __init__(self, access: Access, connections: Connections) -> None:
        self._access = access
        self._service = TokenService(connections, access.request_timeout)
        self._lock = threading.Lock()
        self._source: Source | None = None
        self._latest: Any = None
        self.renewable = not access.access_token or bool(access.impersonate or access.machine_account)
        self.origin = access.origin
        """The argument, variable or file that the credentials came from."""

    def current(self, *, refused: str | None = None) -> str:
        """A valid token, and a new one if the current one was `refused`."""
        with self._lock:
            self._source = self._source or self._sign_in()
            if self._latest is None or not self._latest.valid or self._latest.token == refused:
                try:
                    self._latest = self._source()
                except Refused as refusal:
                    detail = f"{refusal}\n\nThe credentials came from {self.origin}. {WAYS_TO_SIGN_IN}"
                    raise Problem("Google refused the credentials", detail) from None
            return str(self._latest.token)

    def _sign_in(self) -> Source:
        access = self._access
        if not access.impersonate:
            return self._caller(access.scopes)
        url = self._impersonation_url(access.impersonate)
        return self._impersonating(self._caller(DEFAULT_SCOPES), url, access.delegates, access.scopes)

    def _caller(self, scopes: Sequence[str]) -> Source:
        """The user's own credentials, before `impersonate_service_account`."""
        if self._access.machine_account:
            self.origin = "this machine's metadata server"
            return _metadata_server(scopes, self._access.machine_account)
        if self._access.access_token:
            token, self.origin = read_token(self._access)
            return lambda: SimpleNamespace(token=token, valid=True)
        if self._access.federation:
            return self._federated(self._access.federation, scopes)
        key = find_key(self._access)
        if key is None:
            self.origin = "this machine's metadata server"
            return _metadata_server(scopes)
        self.origin = key.origin
        from google.auth.exceptions import GoogleAuthError

        try:
            return self._from_key(key.contents, scopes)
        except (GoogleAuthError, *_MALFORMED):
            raise not_a_key(key.setting, key.origin, "its `type` is unknown, or a field is missing or wrong") from None

    def _from_key(self, key: Json, scopes: Sequence[str]) -> Source:
        """google-auth's own loader is not used, because for a federation it also looks up a project."""
        # hashicorp/google does not charge calls to the project that gcloud stores with a login.
        key = Json({"token_uri": _OAUTH_URL, "token_url": _STS_URL, **key, "quota_project_id": None})
        match key["type"]:
            case "service_account":
                credentials = _library("oauth2.service_account").from_service_account_info(key, scopes=scopes)
            case "authorized_user":
                login = {name: key[name] for name in ("refresh_token", "client_id", "client_secret", "token_uri")}
                credentials = _library("oauth2.credentials")(None, **login)
            case "external_account":
                kind = "pluggable" if key["credential_source"].get("executable") else "identity_pool"
                kind = "aws" if key["subject_token_type"] == _AWS_TOKEN_TYPE else kind
                credentials = _library(f"auth.{kind}").from_info(key, scopes=scopes)
            case "external_account_authorized_user":
                credentials = _library("auth.external_account_authorized_user").from_info(key)
            case "impersonated_service_account":
                caller = self._from_key(key["source_credentials"], DEFAULT_SCOPES)
                url = key["service_account_impersonation_url"]
                return self._impersonating(caller, url, key.get("delegates") or (), scopes)
            case _:
                raise ValueError
        return _refreshing(credentials, self._service)

    def _federated(self, federation: Federation, scopes: Sequence[str]) -> Source:
        credentials = _library("auth.identity_pool")(
            audience=federation.audience,
            subject_token_type="urn:ietf:params:oauth:token-type:jwt",
            token_url=_STS_URL,
            subject_token_supplier=SimpleNamespace(get_subject_token=lambda *_: federation.identity_token),
            scopes=DEFAULT_SCOPES[:1],
        )
        url = self._impersonation_url(federation.service_account_email)
        return self._impersonating(_refreshing(credentials, self._service), url, (), scopes)

    def _impersonation_url(self, account: str) -> str:
        endpoint = base_url("iam_credentials", self._access.endpoints.get("iam_credentials"))
        return endpoint + path_to("projects/-/serviceAccounts/{account}:generateAccessToken", {"account": account})

    def _impersonating(self, caller: Source, url: str, delegates: Sequence[str], scopes: Sequence[str]) -> Source:
        """Tokens of a service account, for which the caller's tokens are exchanged."""
        chain = [f"projects/-/serviceAccounts/{name.rpartition('/')[2]}" for name in delegates]
        body = json.dumps({"delegates": chain, "scope": list(scopes), "lifetime": "3600s"})

        def generate() -> Any:
            headers = {"Authorization": f"Bearer {caller().token}", "Content-Type": "application/json"}
            response = self._service(url, "POST", body, headers)
            try:
                granted = json.loads(response.data)
                expiry = datetime.fromisoformat(granted["expireTime"]).astimezone(UTC).replace(tzinfo=None)
                return _library("oauth2.credentials")(granted["accessToken"], expiry=expiry)
            except _MALFORMED:
                raise Refused(f"POST {url} answered with no token.") from None

        return generate


def _library(module: str) -> Any:
    """One of google-auth's classes of credentials. Each is slow to import, and a run needs only one."""
    return import_module(f"google.{module}").Credentials


def _refreshing(credentials: Any, request: Any) -> Source:
    from google.auth.exceptions import GoogleAuthError

    def refresh() -> Any:
        try:
            credentials.refresh(request)
        except (GoogleAuthError, OSError) as failure:
            # For example, the file with a federation's identity token is missing. Later arguments can hold tokens.
            raise Refused(failure if isinstance(failure, OSError) else failure.args[0]) from None
        except _MALFORMED:
            raise Refused("The token service, or the source of the identity token, gave no token.") from None
        return credentials

    return refresh


def _metadata_server(scopes: Sequence[str], account: str | None = None) -> Source:
    """The service account of the VM or container that we run in."""
    import google.auth.exceptions
    from google.auth.transport.requests import Request

    # A proxy cannot reach this machine's metadata server, and Go does not ask one to.
    session = requests.Session()
    session.trust_env = False
    request = Request(session)
    if account:
        return _refreshing(_library("auth.compute_engine")(account, scopes=scopes), request)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _refreshing(google.auth.default(scopes, request)[0], request)
    except google.auth.exceptions.DefaultCredentialsError:
        raise Problem("No usable Google credentials were found", WAYS_TO_SIGN_IN) from None
