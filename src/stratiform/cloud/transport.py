"""One call to an API: its headers, and its response as JSON or as an error."""

import json
from collections.abc import Mapping
from typing import Any

import requests

from stratiform.cloud.access import Access
from stratiform.cloud.connections import Connections
from stratiform.cloud.errors import ApiError
from stratiform.cloud.tokens import Tokens
from stratiform.values import Json


class Transport:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._connections = Connections()
        self.tokens = Tokens(access, self._connections)

    def exchange(
        self, method: str, url: str, query: Mapping[str, Any], body: Json | None, timeout: float, project: str | None
    ) -> Json:
        """`project` is that of the resource that the call is for."""
        payer, setting = self._quota_project(project)
        headers = {"X-Goog-User-Project": payer, "X-Goog-Request-Reason": self._access.request_reason}

        def send(token: str) -> requests.Response:
            signed = {name: value for name, value in headers.items() if value} | {"Authorization": f"Bearer {token}"}
            return self._connections.send(requests.Request(method, url, signed, params=query, json=body), timeout)

        token = self.tokens.current()
        response = send(token)
        if response.status_code == 401 and self.tokens.renewable:
            response = send(self.tokens.current(refused=token))
        try:
            return _answer(method, url, response)
        except ApiError as error:
            if error.status == 401:
                error.add_advice(f"The credentials came from {self.tokens.origin}.")
            elif payer and "USER_PROJECT_DENIED" in error.reasons:
                error.add_advice(f"The call was charged to the project {payer} because of {setting}.")
            raise

    def _quota_project(self, project: str | None) -> tuple[str | None, str]:
        """The project that pays for a call, and the setting that chose it. The order is hashicorp/google's."""
        access = self._access
        if access.user_project_override and access.billing_project:
            return access.billing_project, "`billing_project`"
        if access.quota_project:
            return access.quota_project, "GOOGLE_CLOUD_QUOTA_PROJECT"
        return project if access.user_project_override else None, "`user_project_override`"


def _answer(method: str, url: str, response: requests.Response) -> Json:
    status = response.status_code
    if 200 <= status < 300 and not response.content and (status == 204 or method == "DELETE"):
        return Json({})
    try:
        answer = json.loads(response.content)
    except ValueError:
        answer = None
    if 200 <= status < 300 and isinstance(answer, dict):
        return Json(answer)
    pause = response.headers.get("Retry-After", "")
    retry_after = float(pause) if pause.isdecimal() else 0
    error = answer.get("error") if isinstance(answer, dict) else None
    if isinstance(error, dict):
        raise ApiError(method, url, status, Json(error), retry_after=retry_after)
    kind = response.headers.get("Content-Type", "no content type")
    trouble = (
        f"the reply was not Google's JSON, or was cut short ({kind})." if response.content else "the reply was empty."
    )
    raise ApiError(method, url, status, None, trouble, retry_after)
