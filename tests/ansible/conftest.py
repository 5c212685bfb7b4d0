import ast
import os
import subprocess
from functools import cache

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from stratiform.ansible import tasks
from stratiform.ansible.collection import FOLDER
from stratiform.catalog import short_name
from tests.cli.test_commands import BIN, printed


@pytest.fixture(scope="session")
def collections(tmp_path_factory):
    """The directory that `stratiform generate ansible` wrote in."""
    path = tmp_path_factory.mktemp("collections")
    printed("generate", "ansible", str(path))
    return path


@cache
def constant(path, name):
    """The value of a constant in a generated file."""
    assignments = (node for node in ast.parse(path.read_text()).body if isinstance(node, ast.Assign))
    return next(ast.literal_eval(node.value) for node in assignments if node.targets[0].id == name)


@pytest.fixture
def task(collections, sandbox, monkeypatch):
    """Runs a module in this process, with its options checked and converted by Ansible. It may fail: see `msg`."""
    defaults = {"GOOGLE_PROJECT": "demo", "GOOGLE_REGION": "us-central1", "GOOGLE_ZONE": "us-central1-a"}
    for name, value in (sandbox.environment | defaults).items():
        monkeypatch.setenv(name, value)
    plugins = collections / FOLDER / "plugins"

    def run(type_name, options, *, check=False, info=False, **more):
        module = plugins / "modules" / f"{short_name(type_name)}{'_info' * info}.py"
        spec = constant(plugins / "module_utils/task.py", "SHARED") | constant(module, "OPTIONS")
        checked = ArgumentSpecValidator(spec).validate({"poll_interval": "5ms"} | options | more)
        assert not checked.error_messages
        return (tasks.describe if info else tasks.manage)(type_name, checked.validated_parameters, check)

    return run


@pytest.fixture
def changes(task, sandbox):
    """Whether a task changes anything. It must succeed, say so truly, and have said the same in check mode."""

    def run(type_name, options, **more):
        sandbox.clear_requests()
        foreseen = task(type_name, options, check=True, **more)
        assert "msg" not in foreseen, foreseen["msg"]
        assert not sandbox.writes()
        result = task(type_name, options, **more)
        assert "msg" not in result, result["msg"]
        assert foreseen["changed"] == result["changed"] == bool(sandbox.writes()), result["actions"]
        return result["changed"]

    return run


@pytest.fixture
def command(collections, sandbox, tmp_path):
    """Runs one of Ansible's programs, which reaches only the sandbox."""
    settings = {
        "LC_ALL": "C.UTF-8",
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "ANSIBLE_HOME": str(tmp_path / "home"),
        "ANSIBLE_REMOTE_TMP": str(tmp_path / "remote"),
        "ANSIBLE_COLLECTIONS_PATH": str(collections),
        "ANSIBLE_NO_TARGET_SYSLOG": "true",
        "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
        "ANSIBLE_NOCOLOR": "true",
    }

    def run(program, *arguments, status=0, cwd=tmp_path, **variables):
        environment = os.environ | sandbox.environment | settings | variables
        done = subprocess.run(
            [BIN / program, *arguments],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    return run
