"""Each way of signing in, against a token service on loopback."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from stratiform.cloud import ApiError
from stratiform.engine import PROVIDER
from stratiform.engine.validate import validate
from stratiform.values import UNKNOWN, Problem
from tests.cloud.signing_in import AUDIENCE
from tests.support.driver import expand
from tests.support.workspace import header

TOKENS = {
    "key": "minted-1",
    "login": "minted-1",
    "impersonated login": "impersonated-by-minted-1",
    "federation": "minted-1",
    "impersonated federation": "impersonated-by-minted-1",
    "workforce login": "minted-1",
}
EXTERNAL = {"audience": AUDIENCE, "service_account_email": "b@demo.example", "identity_token": "hunter2"}
REFUSAL = 400, {"error": "unauthorized_client", "error_description": "Rejected by the attribute condition."}
every_kind = pytest.mark.parametrize("kind", TOKENS)


@pytest.fixture(params=["`credentials`", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS", "gcloud's"])
def route(request, google, monkeypatch):
    """Makes a call with a credentials file, which it names in one of the ways that there are."""

    def call(path):
        if request.param == "`credentials`":
            return google.call(credentials=str(path))
        if request.param == "GOOGLE_CREDENTIALS":
            return google.call({request.param: str(path)})
        if request.param == "GOOGLE_APPLICATION_CREDENTIALS":
            monkeypatch.setenv(request.param, str(path))
        else:
            (google.directory / "gcloud").mkdir()
            (google.directory / "gcloud/application_default_credentials.json").symlink_to(path)
        return google.call()

    call.name = re.escape(request.param)
    return call


@every_kind
def test_each_kind_of_file_signs_in_and_does_nothing_else(google, route, kind):
    assert route(google.file(kind)) == {"token": TOKENS[kind], "billed": None}
    assert len(google.seen) == 2 + kind.startswith("impersonated")
    assert not [name for seen in google.seen for name in seen.headers if name.lower() == "x-goog-user-project"]


def test_a_key_as_text(google):
    assert google.call(credentials=f"\n{google.file('key').read_text()}\n")["token"] == "minted-1"
    assert "assertion" in dict(parse_qsl(google.seen[0].content.decode()))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_saved_on_windows(google, route, encoding):
    path = google.file("key")
    path.write_text(path.read_text(), encoding=encoding)
    assert route(path)["token"] == "minted-1"


def test_a_login_asks_for_no_scopes_that_it_may_lack(google):
    google.call(credentials=str(google.file("login")))
    assert "scope" not in dict(parse_qsl(google.seen[0].content.decode()))


def test_a_federation_whose_identity_token_comes_from_a_url(google):
    """As in GitHub Actions."""
    source = {
        "url": f"{google.url}/identity?audience=ci",
        "headers": {"Authorization": "Bearer from-ci"},
        "format": {"type": "json", "subject_token_field_name": "token"},
    }
    assert google.call(credentials=str(google.file("federation", credential_source=source)))["token"] == "minted-1"
    assert google.seen[0].query == {"audience": "ci"}
    assert dict(parse_qsl(google.seen[1].content.decode()))["subject_token"] == "from-ci"


def test_a_federation_whose_identity_token_is_missing(google):
    path = google.file("federation", credential_source={"file": str(google.directory / "gone")})
    with pytest.raises(Problem, match=r"(?s)gone' was not found.*my federation\.json"):
        google.call(credentials=str(path))


def test_external_credentials(google, monkeypatch):
    monkeypatch.setattr("stratiform.cloud.tokens._STS_URL", f"{google.url}/token")
    ambient = {"GOOGLE_OAUTH_ACCESS_TOKEN": "ambient"}
    assert google.call(ambient, external_credentials=[EXTERNAL])["token"] == "impersonated-by-minted-1"
    exchange = dict(parse_qsl(google.seen[0].content.decode()))
    assert (exchange["audience"], exchange["subject_token"]) == (AUDIENCE, "hunter2")
    assert google.seen[1].path == "/v1/projects/-/serviceAccounts/b@demo.example:generateAccessToken"
    assert validate(PROVIDER, expand(PROVIDER.fields, {"external_credentials": EXTERNAL, "access_token": "t"})).failed


def test_the_configuration_beats_the_environment(google):
    key = str(google.file("key"))
    environment = {"GOOGLE_OAUTH_ACCESS_TOKEN": "ambient\n", "GOOGLE_CREDENTIALS": key}
    assert google.call(environment)["token"] == "ambient"
    assert google.call(environment, access_token="")["token"] == "ambient"
    assert google.call(environment, credentials=key)["token"] == "minted-1"


def test_an_access_token_may_be_a_file(google, monkeypatch):
    monkeypatch.setenv("HOME", str(google.directory))
    (google.directory / "token").write_text("from-file\r\n", encoding="utf-8-sig")
    assert google.call(access_token=str(google.directory / "token"))["token"] == "from-file"
    assert google.call({"GOOGLE_OAUTH_ACCESS_TOKEN": "~/token"})["token"] == "from-file"
    assert google.call(access_token="ya29." + "x" * 5000)["token"].startswith("ya29.")
    with pytest.raises(Problem, match=r"`access_token` \(the file .*/gone\): No such file"):
        google.call(access_token="~/gone")


def test_impersonation(google):
    chain = {
        "impersonate_service_account": "b@demo.example",
        "impersonate_service_account_delegates": ["c@demo.example"],
    }
    assert google.call(access_token="mine", scopes=["compute-ro"], **chain)["token"] == "impersonated-by-mine"
    asked = google.seen[0]
    assert asked.path == "/v1/projects/-/serviceAccounts/b@demo.example:generateAccessToken"
    body = json.loads(asked.content)
    assert body["delegates"] == ["projects/-/serviceAccounts/c@demo.example"]
    assert body["scope"] == ["https://www.googleapis.com/auth/compute.readonly"]


def test_a_refused_impersonation_shows_the_reason_and_is_not_a_missing_object(google):
    google.failures = [(404, {"error": {"code": 404, "message": "Gaia id not found for email b@demo.example"}})]
    client = google.client({"GOOGLE_OAUTH_ACCESS_TOKEN": "mine"}, impersonate_service_account="b@demo.example")
    with pytest.raises(Problem, match=r"(?s)Gaia id not found.*came from GOOGLE_OAUTH_ACCESS_TOKEN"):
        client.find("projects/demo")


def test_a_token_is_reused_until_it_is_refused(google):
    client = google.client(credentials=str(google.file("key")))
    assert [client.get("projects/demo")["token"] for _ in range(2)] == ["minted-1"] * 2
    google.revoked.add("minted-1")
    assert client.get("projects/demo")["token"] == "minted-2"


def test_a_token_that_the_api_refuses_is_traced_to_its_variable(google):
    google.revoked.add("old")
    with pytest.raises(ApiError, match=r"(?s)Expired.*came from GOOGLE_OAUTH_ACCESS_TOKEN"):
        google.call({"GOOGLE_OAUTH_ACCESS_TOKEN": "old"})


@pytest.mark.parametrize("kind", ["login", "federation"])
def test_a_refusal_shows_googles_reason_and_where_the_credentials_came_from(google, route, kind):
    google.failures = [REFUSAL]
    with pytest.raises(Problem, match=rf"(?s)refused.*attribute condition.*{route.name}.* file /.*\.json") as caught:
        route(google.file(kind))
    assert len(google.seen) == 1
    assert "hunter2" not in str(caught.value)


@every_kind
def test_a_token_service_that_fails_for_a_moment_is_asked_again(google, kind):
    client = google.client(credentials=str(google.file(kind)))
    for _ in ("the first token", "a later one"):
        google.failures = [(503, "Try later"), (400, {"error": "temporarily_unavailable"}), (429, {})]
        token = client.get("projects/demo")["token"]
        assert not google.failures
        google.revoked.add(token)


def test_a_write_that_got_no_token_is_known_not_to_have_happened(google):
    google.failures = [(503, {"error": {"message": "The service is down."}})]
    with pytest.raises(ApiError, match="The service is down") as caught:
        google.client(credentials=str(google.file("federation"))).send("POST", "projects/demo/managedZones")
    assert caught.value.transient
    assert not caught.value.uncertain


@pytest.mark.parametrize(
    "broken",
    ['{"private_key": "hunter2"', '{"type": "service_account", "private_key": "hunter2"}', "hunter2", '["hunter2"]'],
)
def test_a_broken_key_is_traced_and_not_shown(google, route, broken):
    path = google.directory / "broken.json"
    path.write_text(broken)
    for attempt, origin in (
        (lambda: route(path), f"{route.name}.* file /"),
        (lambda: google.call(credentials=broken), ""),
    ):
        with pytest.raises(Problem, match=f"not a Google key.*{origin}") as caught:
            attempt()
        assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("path", ["~no-such-user/k.json", "missing.json", "/"])
def test_a_file_that_cannot_be_read_is_named(google, monkeypatch, path):
    with pytest.raises(Problem, match=rf"GOOGLE_CREDENTIALS \(the file {path}\): the file cannot be read"):
        google.call({"GOOGLE_CREDENTIALS": path})
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
    with pytest.raises(Problem, match=rf"GOOGLE_APPLICATION_CREDENTIALS \(the file {path}\): the file cannot be read"):
        google.call()


def test_the_nodes_command_names_a_file_that_cannot_be_read(sandbox):
    command = [Path(sys.executable).with_name("stratiform"), "nodes", "projects/demo/regions/us-central1/clusters/etl"]
    variables = {"GOOGLE_OAUTH_ACCESS_TOKEN": "", "GOOGLE_CREDENTIALS": "~keys/k.json"}
    done = subprocess.run(command, env=os.environ | sandbox.environment | variables, capture_output=True, text=True)
    assert done.returncode == 1
    assert "GOOGLE_CREDENTIALS (the file ~keys/k.json)" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "config",
    [
        *({name: UNKNOWN} for name in ("credentials", "access_token", "impersonate_service_account")),
        {"dns_custom_endpoint": UNKNOWN},
        {"external_credentials": UNKNOWN},
        {"external_credentials": [EXTERNAL | {"identity_token": UNKNOWN}]},
    ],
)
def test_an_unknown_setting_never_falls_back(google, config):
    with pytest.raises(Problem, match=f"`{next(iter(config))}` depends on something that is not applied yet"):
        google.client({"GOOGLE_OAUTH_ACCESS_TOKEN": "ambient"}, **config)
    assert not google.seen


@pytest.mark.cli
@pytest.mark.parametrize(("cli", "kind"), [("tofu", "impersonated federation"), ("terraform", "login")])
def test_signing_in_through_a_cli(google, workspace, cli, kind):
    space = workspace(cli).write(header("stratiform") + 'data "google_client_config" "me" {\nprovider = stratiform\n}')
    space.environment |= {"GOOGLE_OAUTH_ACCESS_TOKEN": "", "GOOGLE_APPLICATION_CREDENTIALS": str(google.file(kind))}
    google.failures = [(503, {}), REFUSAL]
    assert re.search("attribute condition.*GOOGLE_APPLICATION_CREDENTIALS", space.fails("plan"))
    space.apply()
    assert space.state()["data.google_client_config.me"]["access_token"] == TOKENS[kind]
