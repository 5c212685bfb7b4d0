"""Each way of signing in, against a token service on loopback."""

import itertools
import json
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from urllib.parse import parse_qsl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from stratiform.engine import Provider
from stratiform.values import UNKNOWN, Problem
from tests.support.stub import stub

KEY = rsa.generate_private_key(65537, 2048)
PEM = KEY.private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
).decode()


def loopback_tls(chain):
    """google-auth impersonates only over HTTPS. The certificate is left in `chain` for clients to trust."""
    name, now = x509.Name.from_rfc4514_string("CN=loopback"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, KEY.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    chain.write_bytes(builder.sign(KEY, hashes.SHA256()).public_bytes(serialization.Encoding.PEM) + PEM.encode())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(chain)
    return context


class Google:
    def __init__(self):
        self.serial = itertools.count(1)
        self.revoked = set()

    def __call__(self, seen):
        if seen.path == "/token":
            return {"access_token": f"minted-{next(self.serial)}", "expires_in": 3600}
        if seen.path.endswith(":generateAccessToken"):
            return {"accessToken": "impersonated", "expireTime": "2099-01-01T00:00:00Z"}
        token = seen.headers["Authorization"].removeprefix("Bearer ")
        if token in self.revoked:
            return 401, {"error": {"code": 401, "message": "Expired"}}
        return {"token": token, "billed": seen.headers.get("X-Goog-User-Project")}


@pytest.fixture
def google(sandbox, monkeypatch, tmp_path):
    for name, value in sandbox.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path / "no-gcloud"))
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS", raising=False)
    google = Google()
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "chain.pem"))
    with stub(google, loopback_tls(tmp_path / "chain.pem")) as (url, google.seen):
        google.endpoints = {f"{name}_custom_endpoint": f"{url}/v1/" for name in ("dns", "iam_credentials")}
        key = {"type": "service_account", "client_email": "a@demo.iam.gserviceaccount.com", "private_key": PEM}
        google.key = json.dumps(key | {"token_uri": f"{url}/token", "project_id": "demo"})
        google.key_file = tmp_path / "my key.json"
        google.key_file.write_text(google.key)
        google.client = lambda environment={}, **config: Provider(google.endpoints | config, environment).cloud.client(
            "dns", project="demo"
        )
        yield google


def test_a_key_as_text_or_as_a_path(google):
    google.key_file.with_name("windows.json").write_text(google.key, encoding="utf-8-sig")
    spellings = [f"\n{google.key}\n", str(google.key_file), str(google.key_file.with_name("windows.json"))]
    tokens = [google.client(credentials=each).get("projects/demo")["token"] for each in spellings]
    assert tokens == ["minted-1", "minted-2", "minted-3"]
    assert "assertion" in dict(parse_qsl(google.seen[0].content.decode()))


def test_application_default_credentials(google, monkeypatch):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(google.key_file))
    assert google.client().get("projects/demo")["token"] == "minted-1"


def test_the_configuration_beats_the_environment(google):
    environment = {"GOOGLE_OAUTH_ACCESS_TOKEN": "ambient\n"}
    assert google.client(environment).get("projects/demo")["token"] == "ambient"
    assert google.client(environment, access_token="").get("projects/demo")["token"] == "ambient"
    assert google.client(environment, credentials=google.key).get("projects/demo")["token"] == "minted-1"


def test_impersonation(google):
    chain = {
        "impersonate_service_account": "b@demo.example",
        "impersonate_service_account_delegates": ["c@demo.example"],
    }
    assert (
        google.client(access_token="mine", scopes=["compute-ro"], **chain).get("projects/demo")["token"]
        == "impersonated"
    )
    asked = google.seen[0]
    assert asked.path == "/v1/projects/-/serviceAccounts/b@demo.example:generateAccessToken"
    assert {name.lower(): value for name, value in asked.headers.items()}["authorization"] == "Bearer mine"
    body = json.loads(asked.content)
    assert body["delegates"] == ["projects/-/serviceAccounts/c@demo.example"]
    assert body["scope"] == ["https://www.googleapis.com/auth/compute.readonly"]


def test_a_token_is_reused_until_it_is_refused(google):
    client = google.client(credentials=google.key)
    assert [client.get("projects/demo")["token"] for _ in range(2)] == ["minted-1"] * 2
    google.revoked.add("minted-1")
    assert client.get("projects/demo")["token"] == "minted-2"


@pytest.mark.parametrize(
    ("config", "billed"),
    [
        ({"billing_project": "payer"}, None),
        ({"user_project_override": True}, "demo"),
        ({"user_project_override": True, "billing_project": "payer"}, "payer"),
    ],
)
def test_who_pays(google, config, billed):
    assert google.client(access_token="mine", **config).get("projects/debian-cloud")["billed"] == billed


@pytest.mark.parametrize(
    "broken", ['{"private_key": "hunter2"', '{"type": "service_account", "private_key": "hunter2"}', "hunter2"]
)
def test_a_broken_key_is_not_shown(google, broken):
    with pytest.raises(Problem, match="not a Google key") as caught:
        google.client(credentials=broken).get("projects/demo")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("name", ["credentials", "access_token", "impersonate_service_account", "dns_custom_endpoint"])
def test_an_unknown_setting_never_falls_back(google, name):
    with pytest.raises(Problem, match=f"`{name}` depends on something that is not applied yet"):
        google.client({"GOOGLE_OAUTH_ACCESS_TOKEN": "ambient"}, **{name: UNKNOWN})
    assert not google.seen
