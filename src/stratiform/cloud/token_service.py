"""Requests to the services that give tokens: OAuth, the Security Token Service and IAM Credentials."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import requests

from stratiform.cloud.connections import Connections
from stratiform.cloud.errors import ApiError, NotSent

_PASSING = {"temporarily_unavailable", "server_error", "internal_failure"}


class Refused(Exception):
    """A token service said no, and asking again would not help. The text is its reason."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    data: bytes


class TokenService:
    """The `request` function that google-auth calls.

    It raises for every failure itself, because google-auth retries some kinds of credentials and not others, sleeps
    through Ctrl-C, and drops Google's reason for some refusals.
    """

    def __init__(self, connections: Connections, timeout: float) -> None:
        self._connections = connections
        self._timeout = timeout

    def __call__(
        self, url: str, method: str = "GET", body: Any = None, headers: Any = None, cert: Any = None, **_: Any
    ) -> Response:
        shown = url.partition("?")[0]
        try:
            response = self._connections.send(requests.Request(method, url, headers, data=body), self._timeout, cert)
        except NotSent:
            raise
        except ApiError as error:
            raise NotSent(method, shown, error.message, transient=True) from None
        status = response.status_code
        if status == 200:
            return Response(status, response.headers, response.content)
        code, reason = _reason(response.content)
        if status in (408, 429) or status >= 500 or code in _PASSING:
            raise NotSent(method, shown, f"the token service answered {status}: {reason}", transient=True)
        raise Refused(f"{method} {shown} answered {status}: {reason}")


def _reason(content: bytes) -> tuple[str, str]:
    """The code and the explanation in an error of OAuth's form or of Google's. No other text is shown."""
    try:
        body = json.loads(content)
    except ValueError:
        body = None
    match body:
        case {"error": {"message": str(message)}}:
            return "", message
        case {"error": str(code), "error_description": str(description)}:
            return code, f"{description} ({code})"
        case {"error": str(code)}:
            return code, code
    return "", "it gave no reason."
