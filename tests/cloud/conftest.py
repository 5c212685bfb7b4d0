import os
import re

import pytest
from google import auth

from stratiform.cloud import retry
from tests.cloud.signing_in import Google, loopback_tls
from tests.support.stub import stub


@pytest.fixture
def google(monkeypatch, tmp_path):
    """A token service and an API over HTTPS, on a machine with no credentials, proxy or authorities of its own."""
    for name in list(os.environ):
        if re.search("(?i)_proxy$|^GOOGLE_|^SSL_CERT_|_CA_BUNDLE$", name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path / "gcloud"))
    monkeypatch.setattr(auth, "default", lambda *_: pytest.fail("google-auth would look for a metadata server"))
    monkeypatch.setattr(retry, "_FIRST_PAUSE", 0.001)
    google = Google(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(google.certificate))
    with stub(google, loopback_tls(google.certificate)) as (google.url, google.seen):
        yield google
