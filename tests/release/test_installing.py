"""Both CLIs install the release as they would any provider, and run it with no Python to be found."""

import functools
import re
import shutil
import ssl
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stratiform import __version__
from stratiform.cli.install import SOURCE
from stratiform.plugin.certificate import self_signed
from tests.release.built import DIST, zip_of
from tests.support.workspace import ROOT, Workspace, header, overriding_configuration
from tools.release import registry
from tools.release.inputs import sha256
from tools.release.platforms import PLATFORMS, this_machine

both_clis = pytest.mark.parametrize("cli", ["tofu", "terraform"])
EVERY_PLATFORM = [f"-platform={platform.name}" for platform in PLATFORMS]
NETWORK = 'resource "google_compute_network" "main" {\nprovider = stratiform\nname = "main"\nmtu = 1500\n}\n'
NETWORK_PATH = "/compute/v1/projects/demo/global/networks/main"


@pytest.fixture
def hosted(tmp_path):
    """A copy of the registry behind a plain HTTPS file server. Gives the provider's source address."""
    shutil.copytree(DIST / "registry", tmp_path / "hosted")
    for name, content in zip(("certificate.pem", "key.pem"), self_signed(), strict=True):
        (tmp_path / name).write_bytes(content)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    files = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "hosted")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"localhost:{server.server_port}/stratiform/stratiform"
        server.shutdown()


@pytest.fixture
def bare(tmp_path, sandbox):
    """Makes a workspace with an empty PATH, a new home, and no CLI configuration."""

    def make(cli, source=SOURCE):
        home = {"HOME": str(tmp_path / "my home"), "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": ""}
        environment = sandbox.environment | home | {"PATH": "", "SSL_CERT_FILE": str(tmp_path / "certificate.pem")}
        return Workspace(tmp_path / "my prøject", cli, environment).write(configuration(source))

    return make


def configuration(source):
    return header("stratiform").replace(SOURCE, source) + NETWORK


def hashes(space, scheme):
    return set(re.findall(f'"{scheme}:(.+)"', (space.path / ".terraform.lock.hcl").read_text()))


def fill_mirror(tmp_path):
    mirror = tmp_path / "my home/.terraform.d/plugins"
    (mirror / SOURCE).mkdir(parents=True)
    for platform in PLATFORMS:
        shutil.copy(zip_of(platform), mirror / SOURCE)
    return mirror


def applies_and_stays_locked(space, sandbox):
    space.apply()
    assert sandbox.api("GET", NETWORK_PATH)["mtu"] == 1500
    # This also shows that running wrote nothing into the provider's directory.
    space.assert_empty_plan()
    shutil.rmtree(space.path / ".terraform")
    space.run("init", "-lockfile=readonly")


@both_clis
def test_from_the_registry(cli, hosted, bare, sandbox):
    space = bare(cli, hosted)
    assert re.search(rf"Installed {hosted} v{__version__} \((self-)?signed, key ID", space.run("init").stdout)
    assert hashes(space, "zh") >= {sha256(zip_of(platform)) for platform in PLATFORMS}
    space.run("providers", "lock", *EVERY_PLATFORM)
    assert len(hashes(space, "h1")) == len(PLATFORMS)
    applies_and_stays_locked(space, sandbox)


@both_clis
def test_from_a_filesystem_mirror(cli, bare, sandbox, tmp_path):
    mirror, space = fill_mirror(tmp_path), bare(cli)
    space.run("init")
    space.run("providers", "lock", f"-fs-mirror={mirror}", *EVERY_PLATFORM)
    assert len(hashes(space, "h1")) == len(PLATFORMS)
    applies_and_stays_locked(space, sandbox)


@both_clis
@pytest.mark.parametrize(("name", "reason"), [("SHA256SUMS", "signature"), (zip_of(this_machine()).name, "checksum")])
def test_a_file_that_changed_after_signing_is_refused(cli, name, reason, hosted, bare, tmp_path):
    with (tmp_path / "hosted" / registry.PROVIDER / __version__ / name).open("ab") as file:
        file.write(b"0" * 64 + b"  other.zip\n")
    assert reason in bare(cli, hosted).fails("init")


@both_clis
def test_moving_from_stratiform_install_to_a_zip_and_then_to_a_registry(cli, hosted, bare, sandbox, mirror, tmp_path):
    space = bare(cli)
    space.run("init", f"-plugin-dir={mirror}")
    space.apply()
    sandbox.clear_requests()

    fill_mirror(tmp_path)
    shutil.rmtree(space.path / ".terraform")
    assert "checksums" in space.fails("init")
    (space.path / ".terraform.lock.hcl").unlink()
    space.run("init")
    space.assert_empty_plan()

    space.write(configuration(hosted))
    space.run("state", "replace-provider", "-auto-approve", SOURCE, hosted)
    space.run("init")
    space.assert_empty_plan()
    assert [each["provider"] for each in space.stored()["resources"]] == [f'provider["{hosted}"]']
    assert sandbox.writes() == []


def test_every_reference_example_applies(bare, unpacked, tmp_path):
    directory = tmp_path / SOURCE / __version__ / this_machine().name
    directory.parent.mkdir(parents=True)
    directory.symlink_to(unpacked(this_machine()))
    space = bare("terraform").write("").write(overriding_configuration(tmp_path), "cli.tfrc")
    space.environment["TF_CLI_CONFIG_FILE"] = str(space.path / "cli.tfrc")
    for example in (ROOT / "examples/reference").rglob("*.tf"):
        space.write(example.read_text(), f"{example.parent.name}-{example.name}")
    space.apply()
    space.assert_empty_plan()
    space.destroy()
