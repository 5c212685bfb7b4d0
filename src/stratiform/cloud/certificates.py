"""The certificate authorities that we trust: those that Go programs on this machine trust."""

import os
import ssl
import sys
from contextlib import suppress
from pathlib import Path

import certifi

# Python may come with a list of its own, as conda's does, so OpenSSL's default is not always the system's.
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_SYSTEM_DIRECTORY = "/etc/ssl/certs"
_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_VARIABLES = (*_FILE_VARIABLES, "SSL_CERT_DIR")


def trusting_context() -> ssl.SSLContext:
    """A TLS context that trusts the system's authorities and those that the environment names."""
    if sys.platform == "darwin":
        import truststore

        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # As in Go, SSL_CERT_FILE takes the place of the system's bundle, and SSL_CERT_DIR that of its directory.
        if not os.environ.get("SSL_CERT_FILE"):
            context.load_verify_locations(next(filter(os.path.isfile, _SYSTEM_BUNDLES), certifi.where()))
        if not os.environ.get("SSL_CERT_DIR"):
            context.load_verify_locations(capath=_SYSTEM_DIRECTORY)
    # A company often hands out the certificate of an intermediate authority, and Go accepts that.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    named = [os.environ.get(name) for name in _FILE_VARIABLES] + os.environ.get("SSL_CERT_DIR", "").split(":")
    for path in map(Path, filter(None, named)):
        for file in path.glob("*") if path.is_dir() else [path]:
            # Go also skips what it cannot read. `advice` names the variable if a verification then fails.
            with suppress(OSError):
                context.load_verify_locations(file)
    return context


def advice() -> str:
    """What to do about a certificate that could not be verified."""
    settings = ", ".join(f"{name}={os.environ[name]}" for name in _VARIABLES if os.environ.get(name))
    return (
        "If your network inspects TLS, add its certificate authority to the system's certificates, or set "
        "SSL_CERT_FILE to a PEM file that holds it."
    ) + (f" It was not found through {settings}." if settings else "")
