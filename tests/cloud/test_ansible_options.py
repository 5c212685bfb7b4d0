"""Signing in with the options of the Ansible modules."""

from stratiform.ansible.signing_in import provider_for


def test_each_auth_kind_uses_its_own_secret(google, monkeypatch):
    for name, url in google.endpoints.items():
        monkeypatch.setenv(f"GOOGLE_{name.upper()}", url)
    monkeypatch.setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "ambient")
    key = google.file("key")

    def token(**options):
        return provider_for({"access_token": "mine"} | options).cloud.client("dns").get("projects/demo")["token"]

    assert token() == token(auth_kind="accesstoken", service_account_file=str(key)) == "mine"
    assert token(auth_kind="application") == "ambient"
    assert token(auth_kind="serviceaccount", service_account_file=str(key)) == "minted-1"
    assert token(auth_kind="serviceaccount", service_account_contents=key.read_text()) == "minted-2"
    assert token(impersonate_service_account="b@demo.example") == "impersonated-by-mine"
