"""Google's own clients against the sandbox's Cloud Storage."""

import random

import pytest

from tests.support.gcloud import run_gcloud

LARGE = random.Random(0).randbytes(9 * 2**20)


@pytest.fixture
def client(sandbox, monkeypatch):
    from google.cloud import storage

    for name, value in sandbox.environment.items():
        monkeypatch.setenv(name, value)
    return storage.Client(project="demo")


def test_the_python_client_uploads_reads_copies_and_deletes(client, tmp_path):
    from google.api_core.exceptions import NotFound, PreconditionFailed

    bucket, other = client.create_bucket("data"), client.create_bucket("other")
    large = bucket.blob("in/large ü.bin")
    large.upload_from_string(LARGE, if_generation_match=0)
    large.download_to_filename(tmp_path / "large")
    assert (tmp_path / "large").read_bytes() == LARGE
    assert large.download_as_bytes(start=5, end=9) == LARGE[5:10]
    with pytest.raises(PreconditionFailed):
        large.upload_from_string("other", if_generation_match=0)

    with bucket.blob("in/streamed").open("wb", chunk_size=2**18) as stream:
        stream.write(LARGE[: 2**19])
    with bucket.blob("in/streamed").open("rb", chunk_size=2**18) as stream:
        assert stream.read(3) + stream.read() == LARGE[: 2**19]

    for name in "ab":
        bucket.blob(name).upload_from_string(name)
    bucket.blob("ab").compose([bucket.blob("a"), bucket.blob("b")])
    assert bucket.copy_blob(bucket.blob("ab"), other, "copied").download_as_text() == "ab"
    assert other.blob("rewritten").rewrite(large) == (None, len(LARGE), len(LARGE))
    assert bucket.move_blob(bucket.blob("a"), "moved").download_as_text() == "a"

    with client.batch():
        bucket.delete_blob("b")
        bucket.delete_blob("moved")
    with pytest.raises(NotFound), client.batch():
        bucket.delete_blob("b")
    listed = client.list_blobs(bucket, delimiter="/")
    assert ([blob.name for blob in listed], listed.prefixes) == (["ab"], {"in/"})
    bucket.delete(force=True)
    assert [one.name for one in client.list_buckets()] == ["other"]


@pytest.mark.cli
def test_gcloud_copies_lists_synchronizes_and_removes(sandbox, tmp_path):
    def storage(command):
        # Above the first size an upload is made of parts, and above the second a download is made of slices.
        sizes = ("PARALLEL_COMPOSITE_UPLOAD_THRESHOLD", "SLICED_OBJECT_DOWNLOAD_THRESHOLD")
        sizes += ("PARALLEL_COMPOSITE_UPLOAD_COMPONENT_SIZE", "SLICED_OBJECT_DOWNLOAD_COMPONENT_SIZE")
        settings = {f"CLOUDSDK_STORAGE_{name}": "8Mi" for name in sizes} | {"CLOUDSDK_STORAGE_PROCESS_COUNT": "1"}
        settings["CLOUDSDK_STORAGE_RESUMABLE_THRESHOLD"] = "1Mi"
        return run_gcloud(sandbox, tmp_path, "storage", *command.split(), **settings).stdout

    (tmp_path / "up" / "deep").mkdir(parents=True)
    (tmp_path / "up" / "deep" / "large.bin").write_bytes(LARGE)
    (tmp_path / "up" / "small.txt").write_text("0123456789")
    sandbox.api("POST", "/storage/v1/b", {"name": "data"}, project="demo")
    storage("cp --recursive up gs://data/")
    storage("rsync --recursive gs://data/up gs://data/copy")
    assert storage("ls gs://data/copy/").split() == ["gs://data/copy/small.txt", "gs://data/copy/deep/"]
    assert storage("cat --range=2-4 gs://data/copy/small.txt") == "234"
    storage("cp gs://data/copy/deep/large.bin down.bin")
    assert (tmp_path / "down.bin").read_bytes() == LARGE
    storage("rm --recursive gs://data")
    assert sandbox.refusal("GET", "/storage/v1/b/data").status == 404
