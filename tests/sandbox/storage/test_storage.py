import json
from urllib.parse import quote

import pytest

from tests.support.workspace import header

BUCKETS = "/storage/v1/b"
BUCKET = f"{BUCKETS}/scripts"


@pytest.fixture
def bucket(sandbox):
    return sandbox.api("POST", BUCKETS, {"name": "scripts", "labels": {"a": "1", "b": "2"}}, project="demo")


def upload(sandbox, metadata, content=b"", query="", newline=b"\r\n"):
    lines = [b"--edge", b"Content-Type: application/json", b"", json.dumps(metadata).encode()]
    lines += [b"--edge", b"Content-Type: text/plain", b"", content, b"--edge--", b""]
    headers = {"Content-Type": "multipart/related; boundary=edge"}
    return sandbox.send("POST", f"/upload{BUCKET}/o?uploadType=multipart{query}", newline.join(lines), headers)


def test_bucket_names_are_checked_and_shared_by_all_projects(sandbox, bucket):
    assert sandbox.refusal("POST", BUCKETS, {"name": "scripts"}, project="other").status == 409
    assert sandbox.refusal("POST", BUCKETS, {"name": "Scripts"}, project="demo").status == 400
    assert sandbox.api("GET", BUCKETS, project="demo")["items"] == [bucket]
    assert "items" not in sandbox.api("GET", BUCKETS, project="other")


def test_a_patch_merges_and_honours_its_precondition(sandbox, bucket):
    patched = sandbox.api("PATCH", BUCKET, {"labels": {"a": None, "c": "3"}}, ifMetagenerationMatch=1)
    assert patched["labels"] == {"b": "2", "c": "3"}
    assert sandbox.refusal("PATCH", BUCKET, {}, ifMetagenerationMatch=1).status == 412


@pytest.mark.parametrize("newline", [b"\r\n", b"\n"])
def test_any_bytes_under_any_name_come_back_unchanged(sandbox, bucket, newline):
    name, content = "a b/ü?#%2F.sh", bytes(range(256)) + b"\r\n\r\n--\r"
    assert upload(sandbox, {"name": name}, content, newline=newline).json()["size"] == str(len(content))
    assert sandbox.send("GET", f"{BUCKET}/o/{quote(name, safe='')}?alt=media").content == content


def test_checksums_are_the_standard_ones_and_are_verified(sandbox, bucket):
    stored = upload(sandbox, {"name": "digits"}, b"123456789").json()
    assert (stored["crc32c"], stored["md5Hash"]) == ("4waSgw==", "JfnnlDI7RTiF9RgfG2JNCw==")
    assert upload(sandbox, {"name": "digits", "crc32c": stored["crc32c"]}, b"other").status == 400
    assert upload(sandbox, {"name": "digits"}, query="&ifGenerationMatch=0").status == 412


def test_a_malformed_upload_is_refused(sandbox, bucket):
    with sandbox.malformed():
        assert sandbox.send("POST", f"/upload{BUCKET}/o?uploadType=multipart", b"no parts").status == 400
        assert upload(sandbox, {}).status == 400


def test_a_list_folds_names_at_the_delimiter(sandbox, bucket):
    for name in ("dags/a.py", "dags/old/b.py", "dags/old/c.py", "logs/d"):
        upload(sandbox, {"name": name})
    found = sandbox.api("GET", f"{BUCKET}/o", prefix="dags/", delimiter="/")
    assert ([item["name"] for item in found["items"]], found["prefixes"]) == (["dags/a.py"], ["dags/old/"])


def test_a_held_object_and_a_bucket_with_objects_cannot_be_deleted(sandbox, bucket):
    upload(sandbox, {"name": "held", "temporaryHold": True})
    assert (sandbox.refusal("DELETE", f"{BUCKET}/o/held").status, sandbox.refusal("DELETE", BUCKET).status) == (
        403,
        409,
    )
    sandbox.api("PATCH", f"{BUCKET}/o/held", {"temporaryHold": False})
    sandbox.api("DELETE", f"{BUCKET}/o/held")
    sandbox.api("DELETE", BUCKET)
    assert sandbox.refusal("GET", BUCKET).status == 404


CONFIGURATION = """
variable "round" {}

resource "google_storage_bucket" "scripts" {
  name                        = "scripts"
  location                    = "us-central1"
  force_destroy               = true
  uniform_bucket_level_access = true
  labels                      = { "round-${var.round}" = "yes" }
  versioning {
    enabled = var.round == "1"
  }
  dynamic "lifecycle_rule" {
    for_each = var.round == "1" ? [30] : []
    content {
      action {
        type = "Delete"
      }
      condition {
        age = lifecycle_rule.value
      }
    }
  }
}

resource "google_storage_bucket_object" "setup" {
  bucket  = google_storage_bucket.scripts.name
  name    = "init/setup.sh"
  content = "echo ${var.round}"
}

resource "google_storage_bucket_object" "held" {
  bucket         = google_storage_bucket.scripts.name
  name           = "held"
  content        = "same"
  metadata       = { owner = "data" }
  temporary_hold = var.round == "1"
}

resource "google_storage_bucket_iam_member" "reader" {
  bucket = google_storage_bucket.scripts.name
  role   = "roles/storage.objectViewer"
  member = "user:reader-${var.round}@example.com"
}
"""


@pytest.mark.cli
def test_upstream_creates_updates_and_destroys_a_bucket_its_objects_and_a_member(sandbox, workspace):
    directory = workspace().write(header("google") + CONFIGURATION)
    directory.apply("-var=round=1")
    directory.assert_empty_plan("-var=round=1")
    directory.apply("-var=round=2")
    directory.assert_empty_plan("-var=round=2")
    assert sandbox.send("GET", f"{BUCKET}/o/init%2Fsetup.sh?alt=media").content == b"echo 2"
    members = {binding["role"]: binding["members"] for binding in sandbox.api("GET", f"{BUCKET}/iam")["bindings"]}
    assert members["roles/storage.objectViewer"] == ["user:reader-2@example.com"]
    upload(sandbox, {"name": "unmanaged"})
    directory.destroy("-var=round=2")
    assert sandbox.refusal("GET", BUCKET).status == 404
