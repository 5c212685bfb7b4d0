"""What `--run-jobs` says when Java or Spark is missing."""

import sys
import tomllib

import pytest
from typer.testing import CliRunner

from stratiform.cli.sandbox import app
from stratiform.sandbox.spark.installation import REQUIREMENT
from tests.support.workspace import ROOT


def refusal(tmp_path, **variables):
    result = CliRunner().invoke(app, ["run", "--run-jobs", "--data", str(tmp_path), "true"], env=variables)
    assert result.exit_code == 1
    return " ".join(result.output.split())


@pytest.mark.parametrize(("home", "cause"), [("", "no java on PATH"), ("/absent", "JAVA_HOME is /absent")])
def test_without_java(tmp_path, home, cause):
    message = refusal(tmp_path, PATH=str(tmp_path), JAVA_HOME=home)
    assert cause in message and "apt-get install openjdk-17-jre-headless" in message


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert f"-m pip install '{REQUIREMENT}'" in refusal(tmp_path)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["optional-dependencies"]["spark"] == [REQUIREMENT]
