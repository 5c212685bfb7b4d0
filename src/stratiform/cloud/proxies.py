"""Choosing a proxy by the rules of Go programs, so that we take the same route as the CLI and hashicorp/google."""

import os
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urlsplit

_PORTS = {"http": 80, "https": 443}


class Proxy(NamedTuple):
    variable: str
    url: str

    def __str__(self) -> str:
        """How a message names the proxy. Its password is left out."""
        return f"the proxy {self.url.partition('://')[2].rpartition('@')[2].rstrip('/')} from {self.variable}"


def proxy_for(url: str) -> Proxy | None:
    """The proxy that the environment names for a URL. ALL_PROXY is not read, and loopback is never proxied."""
    target = urlsplit(url)
    variable, address = _setting(f"{target.scheme}_proxy")
    exemptions = ["localhost", "127.0.0.0/8", "::1", *_setting("no_proxy")[1].lower().split(",")]
    host, port = target.hostname or "", target.port or _PORTS.get(target.scheme)
    if not address or any(_exempts(entry.strip(), host, port) for entry in exemptions):
        return None
    scheme, _, rest = address.partition("://") if "://" in address else ("http", "", address)
    # Go lets a SOCKS proxy look the host up, which `requests` calls socks5h.
    return Proxy(variable, f"{'socks5h' if scheme.lower() == 'socks5' else scheme}://{rest}")


def _setting(name: str) -> tuple[str, str]:
    """The variable's name and value. The upper-case one wins."""
    name = name.upper() if os.environ.get(name.upper()) else name
    return name, os.environ.get(name, "").strip()


def _exempts(entry: str, host: str, port: int | None) -> bool:
    """Whether one entry of NO_PROXY covers a host. A domain with a leading dot covers only its subdomains."""
    name = entry.removesuffix(f":{port}") if entry.count(":") == 1 or "]:" in entry else entry
    with suppress(ValueError):
        return ip_address(host) in ip_network(name.strip("[]"), strict=False)
    if name.startswith((".", "*.")):
        return host.endswith(name.removeprefix("*"))
    return bool(name) and (name in ("*", host) or host.endswith(f".{name}"))
