"""Objects as Hadoop's files. tests/sandbox/spark/ has Spark itself read and write them."""

import socket
from urllib.parse import urlsplit

import pytest

from tests.sandbox.dataproc.workloads import content, upload


@pytest.fixture(autouse=True)
def bucket(sandbox):
    sandbox.api("POST", "/storage/v1/b", {"name": "data"}, project="demo")
    for name in ("in/a", "in/deep/b", "inside"):
        upload(sandbox, f"gs://data/{name}", f"text of {name}")


def call(sandbox, method, path, operation, body=None):
    return sandbox.send(method, f"/webhdfs/v1/data/{path}?op={operation}", body)


def names(sandbox):
    return [item["name"] for item in sandbox.api("GET", "/storage/v1/b/data/o")["items"]]


def test_a_prefix_is_a_directory(sandbox):
    listed = call(sandbox, "GET", "in", "LISTSTATUS").json()["FileStatuses"]["FileStatus"]
    assert [(one["pathSuffix"], one["type"], one["length"]) for one in listed] == [
        ("a", "FILE", 12),
        ("deep", "DIRECTORY", 0),
    ]
    absent = call(sandbox, "GET", "i", "GETFILESTATUS")
    assert (absent.status, absent.json()["RemoteException"]["exception"]) == (404, "FileNotFoundException")
    assert "Content-Type" not in absent.headers


def test_a_file_is_read_by_range_and_overwritten_only_on_request(sandbox):
    assert call(sandbox, "GET", "in/a", "OPEN&content=true&offset=5&length=2").content == b"of"
    assert call(sandbox, "PUT", "in/a", "CREATE&content=true", b"new").status == 409
    assert call(sandbox, "PUT", "in/a", "CREATE&content=true&overwrite=true", b"new").status == 201
    assert content(sandbox, "gs://data/in/a") == "new"


@pytest.mark.parametrize("destination", ["in/deep", "inside"])
def test_a_rename_into_itself_or_onto_a_file_changes_nothing(sandbox, destination):
    assert call(sandbox, "PUT", "in", f"RENAME&destination=/data/{destination}").json() == {"boolean": False}
    assert names(sandbox) == ["in/a", "in/deep/b", "inside"]


def test_a_rename_or_a_delete_takes_a_directory_and_no_longer_name(sandbox):
    assert call(sandbox, "PUT", "in", "RENAME&destination=/data/i").json() == {"boolean": True}
    assert names(sandbox) == ["i/a", "i/deep/b", "inside"]
    assert content(sandbox, "gs://data/i/deep/b") == "text of in/deep/b"
    assert call(sandbox, "DELETE", "i", "DELETE").status == 400
    assert call(sandbox, "DELETE", "i", "DELETE&recursive=true").json() == {"boolean": True}
    assert names(sandbox) == ["inside"]


def test_a_path_may_hold_unescaped_characters_as_hadoop_sends_them(sandbox):
    with socket.create_connection(("127.0.0.1", urlsplit(sandbox.url).port)) as connection:
        connection.sendall("PUT /webhdfs/v1/data/東京%20é?op=MKDIRS HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
    assert "東京 é/" in names(sandbox)
