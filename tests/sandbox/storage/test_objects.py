"""Ranges, resumable uploads, generations and listings, and the files behind them."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.sandbox import running_sandbox

BUCKET = "/storage/v1/b/scripts"


@pytest.fixture
def files(tmp_path):
    return tmp_path / "data" / "sandbox-files"


@pytest.fixture
def sandbox(make_sandbox, files):
    sandbox = make_sandbox(data=files.parent)
    sandbox.api("POST", "/storage/v1/b", {"name": "scripts"}, project="demo")
    return sandbox


def put(sandbox, name, content=b"", query=""):
    answer = sandbox.send("POST", f"/upload{BUCKET}/o?name={quote(name, safe='')}{query}", content)
    assert answer.status == 200, answer.content
    return answer.json()


def get(sandbox, name, query="", **headers):
    return sandbox.send("GET", f"{BUCKET}/o/{quote(name, safe='')}?alt=media{query}", headers=headers)


@pytest.mark.parametrize(
    ("wanted", "status", "content"),
    [("2-4", 206, b"234"), ("7-", 206, b"789"), ("-2", 206, b"89"), ("8-99", 206, b"89"), ("5-1", 200, b"0123456789")],
)
def test_a_range_gives_those_bytes(sandbox, wanted, status, content):
    put(sandbox, "digits", b"0123456789")
    answer = get(sandbox, "digits", Range=f"bytes={wanted}")
    assert (answer.status, answer.content) == (status, content)
    assert get(sandbox, "digits", Range="bytes=10-").status == 416


def test_an_object_may_be_larger_than_any_other_request(sandbox):
    content = bytes(range(256)) * 70_000
    assert put(sandbox, "large", content)["size"] == str(len(content))
    assert get(sandbox, "large").content == content
    assert get(sandbox, "large", Range="bytes=1000-3000000").content == content[1000:3000001]


def test_a_resumable_upload_survives_a_repeated_chunk_and_a_restart(tmp_path):
    with running_sandbox(tmp_path) as sandbox:
        sandbox.api("POST", "/storage/v1/b", {"name": "scripts"}, project="demo")
        started = sandbox.send("POST", f"/upload{BUCKET}/o?uploadType=resumable", b'{"name": "digits"}')
        session = started.headers["Location"].removeprefix(sandbox.url)
        assert sandbox.send("PUT", session, b"0123", {"Content-Range": "bytes 0-3/*"}).status == 308
        assert sandbox.send("PUT", session, b"89", {"Content-Range": "bytes 8-9/10"}).status == 400
        assert get(sandbox, "digits").status == 404
    with running_sandbox(tmp_path) as sandbox:
        assert sandbox.send("PUT", session, b"", {"Content-Range": "bytes */*"}).headers["Range"] == "bytes=0-3"
        for _ in range(2):
            assert sandbox.send("PUT", session, b"23456789", {"Content-Range": "bytes 2-9/10"}).json()["size"] == "10"
        assert get(sandbox, "digits").content == b"0123456789"


def test_a_file_lasts_as_long_as_some_object_needs_it(sandbox, files):
    put(sandbox, "first", b"one")
    sandbox.api("POST", f"{BUCKET}/o/first/copyTo/b/scripts/o/second")
    put(sandbox, "first", b"two")
    assert sandbox.send("POST", f"/upload{BUCKET}/o?name=first&ifGenerationMatch=0", b"three").status == 412
    assert get(sandbox, "second").content == b"one"
    sandbox.api("DELETE", f"{BUCKET}/o/second")
    assert get(sandbox, "second").status == 404
    assert [file.read_bytes() for file in files.iterdir()] == [b"two"]


def test_a_name_never_becomes_a_path(sandbox, files, tmp_path):
    names = ["../../escaped", str(tmp_path / "absolute"), "a/../b"]
    for name in names:
        put(sandbox, name, name.encode())
    assert [get(sandbox, name).content.decode() for name in names] == names
    assert [path.name for path in tmp_path.iterdir()] == ["data"]
    assert len(list(files.iterdir())) == 3


def test_versioning_keeps_older_generations(sandbox):
    sandbox.api("PATCH", BUCKET, {"versioning": {"enabled": True}})
    generations = [put(sandbox, "notes", content)["generation"] for content in (b"one", b"two")]
    sandbox.api("DELETE", f"{BUCKET}/o/notes")
    assert "items" not in sandbox.api("GET", f"{BUCKET}/o")
    assert [one["generation"] for one in sandbox.api("GET", f"{BUCKET}/o", versions=True)["items"]] == generations
    assert get(sandbox, "notes", f"&generation={generations[0]}").content == b"one"
    assert sandbox.refusal("DELETE", BUCKET).status == 409
    for generation in generations:
        sandbox.api("DELETE", f"{BUCKET}/o/notes", generation=generation)
    sandbox.api("DELETE", BUCKET)


def test_pages_of_a_list_skip_and_repeat_nothing(sandbox):
    for name in ("a", "b/1", "b/2", "c.csv", "d/e/f.csv", "g"):
        put(sandbox, name)
    seen, token = [], ""
    while token is not None:
        page = sandbox.api("GET", f"{BUCKET}/o", delimiter="/", maxResults=1, pageToken=token)
        seen += [item["name"] for item in page.get("items", [])] + page.get("prefixes", [])
        token = page.get("nextPageToken")
    assert seen == ["a", "b/", "c.csv", "d/", "g"]
    for glob, names in {"*.csv": ["c.csv"], "**.csv": ["c.csv", "d/e/f.csv"], "{a,b/[!1]}": ["a", "b/2"]}.items():
        assert [item["name"] for item in sandbox.api("GET", f"{BUCKET}/o", matchGlob=glob)["items"]] == names
    assert sandbox.refusal("GET", f"{BUCKET}/o", matchGlob="{a").status == 400


def test_gzip_is_decompressed_for_a_client_that_does_not_accept_it(sandbox):
    packed = gzip.compress(b"text")
    put(sandbox, "packed", packed, "&contentEncoding=gzip")
    put(sandbox, "mislabelled", b"text", "&contentEncoding=gzip")
    assert get(sandbox, "packed").content == b"text"
    assert get(sandbox, "packed", **{"Accept-Encoding": "gzip"}).content == packed
    assert get(sandbox, "mislabelled").status == 400


def test_a_store_from_the_first_release_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "sandbox.sqlite")) as database:
        database.executescript(Path(__file__).with_name("first_release.sql").read_text())
    for _ in range(2):
        with running_sandbox(tmp_path) as sandbox:
            items = {item["name"]: item for item in sandbox.api("GET", f"{BUCKET}/o")["items"]}
            links = {name: item["mediaLink"].removeprefix(sandbox.url) for name, item in items.items()}
            contents = {name: sandbox.send("GET", link).content for name, link in links.items()}
            assert contents == {"bytes": bytes(range(256)), "empty": b"", "init/setup.sh": b"echo ready\n"}
            assert (items["bytes"]["metadata"], items["bytes"]["metageneration"]) == ({"owner": "data"}, "2")
            assert items["init/setup.sh"]["contentType"] == "text/x-sh"


def test_a_fresh_start_erases_the_files(tmp_path):
    with running_sandbox(tmp_path) as sandbox:
        sandbox.api("POST", "/storage/v1/b", {"name": "scripts"}, project="demo")
        put(sandbox, "old", b"old")
    with running_sandbox(tmp_path, fresh=True):
        assert not list((tmp_path / "sandbox-files").iterdir())
