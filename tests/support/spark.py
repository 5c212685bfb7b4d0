"""A sandbox in this process that runs its jobs on Spark."""

import os
import secrets

from stratiform.sandbox.core.processes import Processes
from stratiform.sandbox.session.environment import client_environment
from tests.support.sandbox import running_sandbox
from tools import toolchain


def java():
    """With these options, a small job takes much less CPU."""
    home = toolchain.prefix("openjdk") / "lib" / "jvm"
    return {"JAVA_HOME": str(home), "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


def spark_sandbox(data=None):
    token = secrets.token_hex()

    def processes(url):
        return Processes(url, token, {**os.environ, **client_environment(url, token), **java()})

    return running_sandbox(data, token, processes=processes)
