import itertools
import sys

import pytest

from stratiform.cli.install import install
from tests.support.driver import Driver
from tests.support.workspace import Workspace, overriding_configuration

pytest_plugins = ["tests.support.sandbox", "tests.support.golden"]

# These save the CLI and upstream's provider about half their CPU.
_LOGS = ("SDK", "SDK_PROTO", "SDK_HELPER_SCHEMA", "SDK_MUX", "SDK_FRAMEWORK", "PROVIDER_GOOGLE")
_THRIFT = {"GOGC": "400", "GOMAXPROCS": "1"} | {f"TF_LOG_{name}": "off" for name in _LOGS}
_REFUSED_HOSTS = []


def _stay_on_loopback(event, arguments):
    """Commands get the sandbox's proxy variables. This guards the clients that run inside the test process."""
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "::1", "localhost", None):
        _REFUSED_HOSTS.append(arguments[0])
        pytest.fail(f"a test tried to reach {arguments[0]}")


sys.addaudithook(_stay_on_loopback)


@pytest.fixture(autouse=True)
def _no_thread_left_loopback():
    """A failure on another thread would not fail the test."""
    yield
    hosts, _REFUSED_HOSTS[:] = list(_REFUSED_HOSTS), []
    assert not hosts, f"a test tried to reach {hosts}"


@pytest.fixture(scope="session")
def mirror(tmp_path_factory):
    """A filesystem mirror that holds our provider."""
    path = tmp_path_factory.mktemp("mirror")
    install(path)
    return path


@pytest.fixture(scope="session")
def cli_configuration(mirror, tmp_path_factory):
    path = tmp_path_factory.mktemp("configuration") / "cli.tfrc"
    path.write_text(overriding_configuration(mirror))
    return path


@pytest.fixture
def workspace(tmp_path, cli_configuration, sandbox):
    """Makes workspaces pointed at the test's sandbox, or at another one."""
    numbers = itertools.count()

    def make(cli="tofu", *, on=sandbox):
        environment = {**on.environment, "TF_CLI_CONFIG_FILE": str(cli_configuration), **_THRIFT}
        return Workspace(tmp_path / f"workspace-{next(numbers)}", cli, environment)

    return make


@pytest.fixture
def driver(sandbox):
    """The provider in this process, pointed at the test's sandbox."""
    return Driver(sandbox.environment)
