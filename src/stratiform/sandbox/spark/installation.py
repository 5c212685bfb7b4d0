"""Finding Spark and Java."""

import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from stratiform.sandbox.refusal import Refusal

REQUIREMENT = "pyspark>=3.5.3,<5"
"""The same as the `spark` extra's."""


def spark_home() -> Path:
    package = find_spec("pyspark")
    if package is None or package.origin is None:
        command = shlex.join([sys.executable, "-m", "pip", "install", REQUIREMENT])
        raise Refusal(f"--run-jobs needs Apache Spark, which is Stratiform's `spark` extra. Install it with: {command}")
    return Path(package.origin).parent


def check() -> None:
    """Looks for Java where Spark's own scripts do."""
    spark_home()
    home = os.environ.get("JAVA_HOME")
    if not shutil.which(Path(home, "bin", "java") if home else "java"):
        where = f"JAVA_HOME is {home}, which has no bin/java" if home else "there is no java on PATH"
        raise Refusal(
            f"--run-jobs needs Java 17, but {where}. Install it with `sudo apt-get install openjdk-17-jre-headless` "
            "or `conda install -c conda-forge openjdk=17`, or set JAVA_HOME to an installation."
        )
