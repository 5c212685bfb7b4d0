"""The pinned gcloud, pointed at a sandbox."""

import os
import subprocess

from tools import toolchain


def gcloud_environment(sandbox, directory):
    prefix = toolchain.prefix("google-cloud-sdk")
    return {
        **os.environ,
        **sandbox.environment,
        "CLOUDSDK_CONFIG": str(directory / "gcloud"),
        "CLOUDSDK_PYTHON": str(prefix / "bin" / "python"),
        "CLOUDSDK_CORE_PROJECT": "demo",
        "CLOUDSDK_CORE_DISABLE_PROMPTS": "1",
        "CLOUDSDK_DATAPROC_REGION": "us-central1",
    }


def run_gcloud(sandbox, directory, *arguments, status=0, **variables):
    """The finished process. It runs in the directory, and must end with that status."""
    command = [toolchain.prefix("google-cloud-sdk") / "bin" / "gcloud", *arguments]
    environment = gcloud_environment(sandbox, directory) | variables
    result = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == status, result.stderr
    return result
