"""The `spark-submit` or `spark-sql` command that runs a job's or a batch's program."""

import sys
from pathlib import Path
from urllib.parse import quote

from stratiform.sandbox.core import Json, Store
from stratiform.sandbox.core.processes import Command, Processes
from stratiform.sandbox.spark import files, settings
from stratiform.sandbox.spark.installation import spark_home

TYPES = ("pyspark", "spark", "sparkSql")
_FILE_OPTIONS = {"jarFileUris": "--jars", "pythonFileUris": "--py-files", "fileUris": "--files"}
# These would bring in the settings or the classes of another Spark or Hadoop on this machine.
_FOREIGN = ("SPARK_", "HADOOP_", "YARN_", "HIVE_", "PYSPARK_")


def prepare(program: Json, store: Store, processes: Processes, home: Path) -> Command:
    """Fills the empty directory `home` with the program's files and Spark's configuration."""
    work, configuration, scratch = (home / name for name in ("work", "conf", "scratch"))
    for directory in (work, configuration, scratch):
        directory.mkdir()
    settings.write(configuration / "spark-defaults.conf", settings.properties(program, store, processes, scratch))
    settings.write(configuration / "log4j2.properties", settings.logging(program))
    arguments = [str(spark_home() / "bin" / ("spark-sql" if program["type"] == "sparkSql" else "spark-submit"))]
    for field, option in _FILE_OPTIONS.items():
        if copies := [_uri(files.fetch(store, uri, work)) for uri in program.get(field, [])]:
            arguments += [option, ",".join(copies)]
    for uri in program.get("archiveUris", []):
        files.unpack(store, uri, scratch, work)
    arguments += _entry_point(program, store, work)
    python = processes.environment.get("PYSPARK_PYTHON") or sys.executable
    environment = {name: value for name, value in processes.environment.items() if not name.startswith(_FOREIGN)} | {
        "SPARK_HOME": str(spark_home()),
        "SPARK_CONF_DIR": str(configuration),
        "SPARK_LOCAL_DIRS": str(scratch),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_SUBMIT_OPTS": settings.java_options(processes, scratch),
        "PYSPARK_PYTHON": python,
        "PYTHONUNBUFFERED": "1",
        "PWD": str(work),
    }
    return Command([*arguments, *program.get("args", [])], work, environment)


def _uri(path: Path) -> str:
    return f"file://{quote(str(path))}"


def _entry_point(program: Json, store: Store, work: Path) -> list[str]:
    if "mainClass" in program:
        return ["--class", program["mainClass"], "spark-internal"]
    if program["type"] != "sparkSql":
        return [_uri(files.fetch(store, program.get("mainPythonFileUri") or program["mainJarFileUri"], work))]
    if "queryList" in program:
        script = work / "queries.sql"
        script.write_text("\n;\n".join(program["queryList"]["queries"]), "utf-8")
    else:
        script = files.fetch(store, program["queryFileUri"], work)
    variables = program.get("scriptVariables") or program.get("queryVariables", {})
    return [
        *(word for name, value in variables.items() for word in ("--hivevar", f"{name}={value}")),
        "-f",
        script.name,
    ]
