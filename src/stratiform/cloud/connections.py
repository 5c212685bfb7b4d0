"""Pooled HTTP connections, through the user's proxy, for calls to the APIs and to the token services alike."""

import logging
import re
import ssl
import threading
import time
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from stratiform import __version__
from stratiform.cloud import certificates
from stratiform.cloud.errors import ApiError, NotSent
from stratiform.cloud.proxies import Proxy, proxy_for

_POOL_SIZE = 64
# Google compresses a response only if the user agent also says "gzip".
_USER_AGENT = f"terraform-provider-stratiform/{__version__} (gzip)"
log = logging.getLogger(__name__)


class Connections:
    def __init__(self) -> None:
        self._session = requests.Session()
        # The library's own reading of the environment differs from Go's, and lets a .netrc file replace the token.
        self._session.trust_env = False
        self._session.headers["User-Agent"] = _USER_AGENT
        adapter = _Adapter()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, adapter)

    def send(self, request: requests.Request, timeout: float, cert: Any = None) -> requests.Response:
        """The response, whatever its status. `cert` is a client certificate, as `requests` takes it."""
        method, url = str(request.method), str(request.url)
        # The query is left out of messages and logs, since a token service's can hold a secret.
        shown = url.partition("?")[0]
        proxy = None
        started = time.monotonic()
        try:
            proxy = proxy_for(url)
            response = self._session.send(
                self._session.prepare_request(request),
                timeout=timeout,
                allow_redirects=False,
                proxies={"all": proxy.url} if proxy else {},
                cert=cert,
            )
        except (requests.RequestException, ValueError) as failure:
            log.debug("%s %s failed: %s", method, shown, type(failure).__name__)
            raise _explained(method, shown, failure, proxy) from None
        logged = response.url if request.params else shown
        log.debug("%s %s %d in %.0f ms", method, logged, response.status_code, (time.monotonic() - started) * 1e3)
        return response


class _Adapter(HTTPAdapter):
    """Verifies servers and proxies with our authorities, in place of the list that `requests` comes with."""

    def __init__(self) -> None:
        super().__init__(pool_maxsize=_POOL_SIZE)
        self._lock = threading.Lock()
        self._context: ssl.SSLContext | None = None

    def _shared_context(self) -> ssl.SSLContext:
        """Made at the first HTTPS call, since loading the authorities takes tens of milliseconds."""
        with self._lock:
            self._context = self._context or certificates.trusting_context()
            return self._context

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        if host["scheme"] == "https":
            # A client certificate is loaded into the context, so that context cannot be shared.
            pool["ssl_context"] = certificates.trusting_context() if cert else self._shared_context()
        return host, pool

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.lower().startswith("https:"):
            options["proxy_ssl_context"] = self._shared_context()
        return super().proxy_manager_for(proxy, **options)

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """The context verifies. The library would load its own list into it for each connection."""


def _explained(method: str, url: str, failure: Exception, proxy: Proxy | None) -> ApiError:
    """The library's own text is never shown, since it can hold a token or a proxy's password."""
    route = f" through {proxy}" if proxy else ""
    cause: BaseException | None = failure
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        trouble = f"the certificate that came{route} could not be verified ({cause.verify_message})."
        return NotSent(method, url, trouble, advice=certificates.advice())
    if refusal := re.search(r"Tunnel connection failed: (4(?!08|29)\d\d)", str(failure)):
        advice = "Check the proxy's user name, password and rules, or list the host in NO_PROXY."
        return NotSent(method, url, f"{proxy} refused the connection with status {refusal[1]}.", advice=advice)
    if isinstance(failure, ValueError):
        advice = "A proxy's address looks like http://proxy.example:3128 or socks5://proxy.example:1080."
        trouble = f"the request{route} could not be made ({type(failure).__name__})."
        return NotSent(method, url, trouble, advice=advice if proxy else "")
    cut = isinstance(failure, requests.exceptions.ChunkedEncodingError)
    trouble = "the reply was cut short" if cut else "no reply came"
    return ApiError(method, url, 0, None, f"{trouble}{route} ({type(failure).__name__}).")
