import shutil
import subprocess
import sys

import pytest
from google.protobuf.message_factory import GetMessageClass

from stratiform import __version__
from stratiform.cli.install import install
from stratiform.plugin import saved_schemas, wire
from stratiform.plugin.calls import Calls
from stratiform.plugin.saved_schemas import load_calls
from tests.support.workspace import header, overriding_configuration

FETCH = """
import sys
import stratiform.plugin.server
from stratiform.plugin.saved_schemas import load_calls
load_calls().answer("GetProviderSchema", b""), load_calls().answer("GetResourceIdentitySchemas", b"")
print(*{name.split(".")[1] for name in sys.modules if name.startswith(("stratiform.", "google.protobuf"))})
"""


def fetch(call="GetProviderSchema"):
    """What a new start of the plugin answers."""
    return GetMessageClass(wire.METHODS[call].output_type).FromString(load_calls().answer(call, b""))


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv("TF_DATA_DIR", str(tmp_path))
    return tmp_path / "stratiform-schemas" / "provider"


def test_the_first_start_loads_only_digested_code_and_the_second_no_engine(saved):
    first, second = (set(subprocess.check_output([sys.executable, "-c", FETCH], text=True).split()) for _ in range(2))
    assert first == {*saved_schemas.PACKAGES, "protobuf"}
    assert second == {"plugin", "values"}


@pytest.mark.parametrize("call", ["GetProviderSchema", "GetResourceIdentitySchemas"])
def test_a_saved_schema_is_the_built_one(saved, monkeypatch, call):
    built = fetch(call)
    assert built == wire.respond(Calls(), call, b"")
    monkeypatch.delattr(Calls, call)
    assert fetch(call) == built


@pytest.mark.parametrize("name", ["fields.py", "fields.pyc"])
def test_an_edit_to_the_code_is_seen(saved, tmp_path, monkeypatch, name):
    source = tmp_path / "code/services/dns" / name
    source.parent.mkdir(parents=True)
    monkeypatch.setattr(saved_schemas, "_ROOT", tmp_path / "code")
    monkeypatch.setattr(
        Calls, "GetProviderSchema", lambda *_: {"provider": {"block": {"description": source.read_text()}}}
    )
    for text in ("one", "two", "one"):
        source.write_text(text)
        assert fetch().provider.block.description == text


def test_the_identity_variable_is_followed(saved, monkeypatch):
    for value in ("true", "false", "true"):
        monkeypatch.setenv("STRATIFORM_RECORD_SET_IDENTITY", value)
        served = fetch("GetResourceIdentitySchemas").identity_schemas
        assert ("google_dns_record_set" in served) == (value == "true")


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-9], lambda old: old.replace(b"zone", b"zoom")])
def test_a_damaged_file_is_written_again(saved, damage):
    built, whole = fetch(), saved.read_bytes()
    saved.write_bytes(damage(whole))
    assert fetch() == built
    assert saved.read_bytes() == whole


def test_an_error_is_not_saved(saved, monkeypatch):
    monkeypatch.setenv("STRATIFORM_RECORD_SET_IDENTITY", "perhaps")
    assert fetch("GetResourceIdentitySchemas").diagnostics
    assert not saved.with_name("identities").exists()


def test_no_data_directory_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("TF_DATA_DIR", str(tmp_path / "absent"))
    assert "google_dataproc_cluster" in fetch().resource_schemas
    assert not list(tmp_path.iterdir())


@pytest.mark.cli
def test_terraform_gets_the_same_schemas_from_the_saved_files(workspace, tmp_path):
    mirror = tmp_path / "my mirror"
    install(mirror)
    space = workspace("terraform").write(header("stratiform")).write(overriding_configuration(mirror), "cli.tfrc")
    space.environment["TF_CLI_CONFIG_FILE"] = "cli.tfrc"
    (space.path / ".terraform").mkdir(exist_ok=True)
    installed = space.run("providers", "schema", "-json").stdout
    assert not list(space.path.glob(".terraform/stratiform-schemas/*"))

    shutil.rmtree(mirror / f".stratiform/{__version__}.schemas")
    assert space.run("providers", "schema", "-json").stdout == installed
    assert {file.name for file in space.path.glob(".terraform/stratiform-schemas/*")} == {"provider", "identities"}
    assert space.run("providers", "schema", "-json").stdout == installed
