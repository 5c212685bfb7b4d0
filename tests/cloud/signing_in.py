"""A token service and an API on loopback, and a credentials file of each type that leads to them."""

import itertools
import json
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from stratiform.engine import Provider

KEY = rsa.generate_private_key(65537, 2048)
PEM = KEY.private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
).decode()
AUDIENCE = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/github"
HOST = "api.stratiform.test"
"""A name that no DNS server knows, and that only a test's own proxy can reach."""


def loopback_tls(path):
    """A server's context, whose certificate is left in `path` for clients to trust."""
    name, now = x509.Name.from_rfc4514_string("CN=loopback"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, KEY.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    names = [x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName(HOST)]
    builder = builder.add_extension(x509.SubjectAlternativeName(names), False)
    path.write_bytes(builder.sign(KEY, hashes.SHA256()).public_bytes(serialization.Encoding.PEM) + PEM.encode())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


class Google:
    """Answers for a stub. Its API tells the caller which token and quota project it saw."""

    def __init__(self, directory):
        self.directory = directory
        self.certificate = directory / "authority.pem"
        self.url = ""
        self.seen = []
        self.serial = itertools.count(1)
        self.revoked = set()
        self.failures = []
        """What the token services answer first, in order."""

    def __call__(self, seen):
        if self.failures and seen.method == "POST":
            return self.failures.pop(0)
        if seen.path == "/token":
            return {"access_token": f"minted-{next(self.serial)}", "expires_in": 3600}
        token = seen.headers["Authorization"] if "Authorization" in seen.headers else seen.headers["authorization"]
        token = token.removeprefix("Bearer ")
        if seen.path.endswith(":generateAccessToken"):
            self.revoked.discard(f"impersonated-by-{token}")
            return {"accessToken": f"impersonated-by-{token}", "expireTime": "2099-01-01T00:00:00Z"}
        if token in self.revoked:
            return 401, {"error": {"code": 401, "message": "Expired"}}
        return {"token": token, "billed": seen.headers.get("X-Goog-User-Project")}

    @property
    def endpoints(self):
        return {f"{name}_custom_endpoint": f"{self.url}/v1/" for name in ("compute", "dns", "iam_credentials")}

    def client(self, environment=None, **config):
        return Provider(self.endpoints | config, environment or {}).cloud.client("dns", project="demo")

    def call(self, environment=None, **config):
        return self.client(environment, **config).get("projects/debian-cloud")

    def file(self, kind, **changes):
        """The path of a new credentials file."""
        path = self.directory / f"my {kind}.json"
        path.write_text(json.dumps(self._contents(kind) | changes))
        return path

    def _contents(self, kind):
        tokens = f"{self.url}/token"
        impersonation = {
            "service_account_impersonation_url": f"{self.url}/v1/projects/-/serviceAccounts/b@demo.example"
            ":generateAccessToken"
        }
        client = {"client_id": "id", "client_secret": "hunter2", "refresh_token": "hunter2"}
        login = client | {"type": "authorized_user", "token_uri": tokens, "quota_project_id": "deleted"}
        (self.directory / "identity").write_text("hunter2")
        federation = {
            "type": "external_account",
            "audience": AUDIENCE,
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
            "token_url": tokens,
            "credential_source": {"file": str(self.directory / "identity")},
            # If a project were looked up after all, the request would still go to loopback.
            "universe_domain": "localhost",
        }
        return {
            "key": {
                "type": "service_account",
                "client_email": "a@demo.example",
                "private_key": PEM,
                "token_uri": tokens,
            },
            "login": login,
            "impersonated login": impersonation | {"type": "impersonated_service_account", "source_credentials": login},
            "federation": federation,
            "impersonated federation": federation | impersonation,
            "workforce login": client | {"type": "external_account_authorized_user", "token_url": tokens},
        }[kind]
