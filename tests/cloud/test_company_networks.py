"""Certificate authorities and proxies, for calls to the APIs and to the token service."""

import base64
import socket
import sys

import pytest

from stratiform.cloud import ApiError, Deadline
from stratiform.cloud.proxies import proxy_for
from tests.cloud.proxy_servers import http, proxy, refusing, socks
from tests.cloud.signing_in import HOST, loopback_tls
from tests.support.workspace import header


@pytest.fixture
def port(google):
    """Moves Google to a host that only a proxy can reach, and gives the port that the proxy must connect to."""
    port = int(google.url.rpartition(":")[2])
    google.url = f"https://{HOST}"
    return port


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(Deadline, "sleep", lambda _, seconds: pauses.append(seconds))
    return pauses


def signed_in_call(google):
    return google.call(credentials=str(google.file("key")))["token"]


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_an_authority_that_a_variable_names_is_trusted(google, monkeypatch, variable):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setenv(variable, f"/missing:{google.directory}" if "DIR" in variable else str(google.certificate))
    assert signed_in_call(google) == "minted-1"


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS keeps its authorities in the keychain")
def test_the_systems_authorities_are_trusted(google, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setattr("stratiform.cloud.certificates._SYSTEM_BUNDLES", ("/missing", str(google.certificate)))
    assert signed_in_call(google) == "minted-1"


@pytest.mark.parametrize("first_call", ["to the API", "to the token service"])
def test_a_failed_verification_is_not_retried_and_gives_the_fix(google, monkeypatch, pauses, first_call):
    monkeypatch.setenv("SSL_CERT_FILE", "/mistyped.pem")
    config = {"access_token": "t"} if first_call == "to the API" else {"credentials": str(google.file("key"))}
    with pytest.raises(ApiError, match=r"(?s)not be verified \(self.signed.*set SSL_CERT_FILE.*=/mistyped\.pem"):
        google.call(**config)
    assert (pauses, google.seen) == ([], [])


def test_a_trusted_certificate_for_another_host_is_refused(google):
    google.url = google.url.replace("127.0.0.1", "localhost")
    with pytest.raises(ApiError, match="not be verified"):
        google.call(access_token="t")


@pytest.mark.parametrize("scheme", ["", "http://", "https://", "socks5://", "socks5h://"])
def test_calls_go_through_the_proxy(google, port, monkeypatch, scheme):
    tls = loopback_tls(google.directory / "proxy.pem") if scheme == "https://" else None
    monkeypatch.setenv("SSL_CERT_DIR", str(google.directory))
    with proxy(socks if "socks" in scheme else http, port, tls) as (address, asked):
        monkeypatch.setenv("HTTPS_PROXY", scheme + address)
        assert signed_in_call(google) == "minted-1"
    assert [HOST in request for request in asked] == [True, True]


def test_a_proxy_that_refuses_is_named_without_its_password(google, port, monkeypatch, pauses):
    with proxy(refusing, port) as (address, asked):
        monkeypatch.setenv("https_proxy", f"http://me:hunter2@{address}")
        with pytest.raises(ApiError, match=f"the proxy {address} from https_proxy refused .* 407") as caught:
            signed_in_call(google)
    assert base64.b64encode(b"me:hunter2").decode() in asked[0]
    assert "hunter2" not in str(caught.value)
    assert not pauses


@pytest.mark.parametrize(("scheme", "retried"), [("http", True), ("ftp", False)])
def test_a_proxy_that_cannot_be_used_is_named(google, port, monkeypatch, pauses, scheme, retried):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://{address}")
        with pytest.raises(ApiError, match=f"through the proxy {address} from HTTPS_PROXY"):
            google.call(access_token="t")
    assert bool(pauses) == retried


@pytest.mark.parametrize(
    ("variables", "url", "chosen"),
    [
        ({"ALL_PROXY": "all"}, "https://dns.api.test", None),
        ({"HTTP_PROXY": "plain"}, "https://dns.api.test", None),
        ({"HTTP_PROXY": "plain"}, "http://dns.api.test", "http://plain"),
        ({"HTTPS_PROXY": "upper", "https_proxy": "lower"}, "https://dns.api.test", "http://upper"),
        ({"HTTPS_PROXY": "", "https_proxy": "lower"}, "https://dns.api.test", "http://lower"),
        *(({"HTTPS_PROXY": "p"}, f"https://{host}:8", None) for host in ("localhost", "127.0.0.2", "[::1]")),
        *(
            ({"HTTPS_PROXY": "p", "NO_PROXY": f"other.test, {entry}"}, "https://dns.api.test", None)
            for entry in ("*", "api.test", ".api.test", "*.api.test", "DNS.api.test", "api.test:443")
        ),
        *(
            ({"HTTPS_PROXY": "p", "no_proxy": entry}, "https://dns.api.test", "http://p")
            for entry in (",", "pi.test", ".dns.api.test", "api.test:80", "192.0.2.0/24")
        ),
        ({"HTTPS_PROXY": "p", "no_proxy": "192.0.2.0/24"}, "https://192.0.2.7", None),
    ],
)
def test_the_proxy_is_chosen_as_go_chooses_it(google, monkeypatch, variables, url, chosen):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert getattr(proxy_for(url), "url", None) == chosen


def test_responses_are_asked_for_compressed(google):
    google.call(access_token="t")
    assert "gzip" in google.seen[0].headers["User-Agent"]
    assert "gzip" in google.seen[0].headers["Accept-Encoding"]


@pytest.mark.cli
def test_a_cli_signs_in_through_a_proxy_with_the_companys_authority(google, port, workspace):
    space = workspace().write(header("stratiform") + 'data "google_client_config" "me" {\nprovider = stratiform\n}')
    with proxy(socks, port) as (address, asked):
        space.environment |= {
            "GOOGLE_OAUTH_ACCESS_TOKEN": "",
            "GOOGLE_CREDENTIALS": str(google.file("key")),
            "HTTPS_PROXY": f"socks5://{address}",
        }
        space.apply()
    assert space.state()["data.google_client_config.me"]["access_token"] == "minted-1"
    assert asked == [HOST]
