"""One HTTP exchange over pooled connections."""

import json
import logging
import time
from collections.abc import Mapping
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from stratiform import __version__
from stratiform.cloud.access import Access
from stratiform.cloud.credentials import Tokens
from stratiform.cloud.errors import ApiError
from stratiform.values import Json, Problem

_POOL_SIZE = 64
log = logging.getLogger(__name__)


class Transport:
    def __init__(self, access: Access) -> None:
        self._access = access
        self.tokens = Tokens(access)
        self._routes: dict[str, Any] = {}
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"terraform-provider-stratiform/{__version__}"
        if access.request_reason:
            self._session.headers["X-Goog-Request-Reason"] = access.request_reason
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(pool_maxsize=_POOL_SIZE))

    def exchange(
        self, method: str, url: str, query: Mapping[str, Any], body: Json | None, timeout: float, project: str | None
    ) -> Json:
        billed = (self._access.billing_project or project) if self._access.user_project_override else None
        token = self.tokens.current()
        response = self._send(method, url, query, body, timeout, billed, token)
        if response.status_code == 401 and self.tokens.renewable:
            response = self._send(method, url, query, body, timeout, billed, self.tokens.current(refused=token))
        return _answer(method, url, response)

    def _send(
        self,
        method: str,
        url: str,
        query: Mapping[str, Any],
        body: Json | None,
        timeout: float,
        billed: str | None,
        token: str,
    ) -> requests.Response:
        if not (token.isascii() and token.isprintable()):
            raise Problem("The access token is malformed", "It must be one line of ASCII text.")

        # As `auth`, so that a .netrc file cannot take the token's place.
        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {token}"
            if billed:
                request.headers["X-Goog-User-Project"] = billed
            return request

        started = time.monotonic()
        try:
            request = self._session.prepare_request(
                requests.Request(method, url, params=query, json=body, auth=authorise)
            )
            response = self._session.send(request, timeout=timeout, allow_redirects=False, **self._route(url))
        except requests.RequestException as failure:
            log.debug("%s %s failed: %s", method, url, type(failure).__name__)
            cut = isinstance(failure, requests.exceptions.ChunkedEncodingError)
            trouble = "the reply was cut short" if cut else "no reply came"
            raise ApiError(method, url, 0, None, f"{trouble} ({type(failure).__name__}).") from None
        log.debug("%s %s %d in %.0f ms", method, response.url, response.status_code, (time.monotonic() - started) * 1e3)
        return response

    def _route(self, url: str) -> Any:
        """The environment's proxies and CA bundle for a host. Working them out is a third of a request's CPU."""
        origin = "/".join(url.split("/")[:3])
        if origin not in self._routes:
            self._routes[origin] = self._session.merge_environment_settings(origin, {}, None, None, None)
        return self._routes[origin]


def _answer(method: str, url: str, response: requests.Response) -> Json:
    status = response.status_code
    if 200 <= status < 300 and not response.content and (status == 204 or method == "DELETE"):
        return {}
    try:
        answer = json.loads(response.content)
    except ValueError:
        answer = None
    if 200 <= status < 300 and isinstance(answer, dict):
        return answer
    pause = response.headers.get("Retry-After", "")
    retry_after = float(pause) if pause.isdecimal() else 0
    error = answer.get("error") if isinstance(answer, dict) else None
    if isinstance(error, dict):
        raise ApiError(method, url, status, error, retry_after=retry_after)
    kind = response.headers.get("Content-Type", "no content type")
    trouble = (
        f"the reply was not Google's JSON, or was cut short ({kind})." if response.content else "the reply was empty."
    )
    raise ApiError(method, url, status, None, trouble, retry_after)
