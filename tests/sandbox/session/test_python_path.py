"""Google's Python libraries, unchanged, under `sandbox run`."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.spark import java

pytestmark = pytest.mark.cli

OWN_CREDENTIALS = """
import google.auth, google.auth.credentials, grpc
from google.api_core import grpc_helpers
from google.cloud import dataproc_v1, storage

class Real(google.auth.credentials.Credentials):
    def refresh(self, request):
        raise SystemExit("The program's own credentials were used.")

print("token", google.auth.default()[0].token)
print("buckets", list(storage.Client("demo", Real()).list_buckets()))
for transport in ("grpc", "rest"):
    client = dataproc_v1.ClusterControllerClient(credentials=Real(), transport=transport)
    print(transport, list(client.list_clusters(project_id="demo", region="global")))
try:
    grpc_helpers.create_channel("127.0.0.1:1", Real()).unary_unary("/google.pubsub.v1.Publisher/Publish")(b"")
except grpc.RpcError as error:
    print(error.code().name)
"""


def test_each_transport_runs_a_job_that_succeeds_and_one_that_fails(shell):
    shell.environment |= java() | {"GOOGLE_CLOUD_PROJECT": "demo"}
    output = shell.sandbox("run", "--run-jobs", sys.executable, Path(__file__).with_name("python_clients.py"))
    seen = json.loads(output)
    quotient = "quotient 42"
    for transport in ("grpc", "rest"):
        assert f"Job {transport}-0 failed. The driver exited with status 1." in seen[transport].pop("failure")
        state, last_line = seen[transport].pop("failed")
        assert state == "ERROR" and last_line.startswith("ZeroDivisionError")
        assert seen[transport] == {
            "components": ["JUPYTER", "TRINO"],
            "workers": 3,
            "succeeded": ["DONE", quotient],
            "active": 0,
            "repeated": 409,
            "absent": 404,
        }
    succeeded, failed = seen["async"]
    assert succeeded == ["SUCCEEDED", quotient]
    assert failed[0] == "FAILED" and failed[1].startswith("ZeroDivisionError")
    assert seen["project"] == "demo"


def test_no_other_credentials_are_used_and_another_api_is_refused(shell):
    key = {"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c"}
    (shell.directory / "key.json").write_text(json.dumps(key))
    (shell.directory / "sitecustomize.py").write_text("print('own sitecustomize')")
    shell.environment |= {"GOOGLE_APPLICATION_CREDENTIALS": "key.json", "PYTHONPATH": str(shell.directory)}
    lines = shell.sandbox("run", sys.executable, "-c", OWN_CREDENTIALS).splitlines()
    for line in ("token stratiform-sandbox", "buckets []", "grpc []", "rest []", "UNIMPLEMENTED"):
        assert line in lines
    # The sandbox's own Python prints it too.
    assert lines.count("own sitecustomize") == 2
    assert any("/google.pubsub.v1.Publisher/Publish" in line for line in lines)
