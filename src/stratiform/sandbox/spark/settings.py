"""Spark's configuration files for one program."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from stratiform.sandbox.core import Json, Store
from stratiform.sandbox.core.processes import TOKEN_HEADER, Processes
from stratiform.sandbox.storage.api import BUCKET

_ON_THIS_MACHINE = {
    "spark.master": "local[*]",
    "spark.submit.deployMode": "client",
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    # Spark then makes a secret of its own, so that other local users cannot call the driver's ports.
    "spark.authenticate": "true",
    "spark.dynamicAllocation.enabled": "false",
}
# Local mode would wait for ever for a GPU that these ask for.
_CLUSTER_ONLY = re.compile(r"spark\.(driver|executor|task)\.resource\..*")
_SPECIAL_CHARACTER = re.compile(r"[\\\s=:#!]", re.ASCII)


def properties(program: Json, store: Store, processes: Processes, scratch: Path) -> dict[str, str]:
    """The program's own, less those that would take it off this machine or away from the sandbox's storage."""
    defaults = {"spark.hadoop.hive.exec.scratchdir": str(scratch / "hive")}
    own = {name: value for name, value in program.get("properties", {}).items() if not _CLUSTER_ONLY.fullmatch(name)}
    storage = {f"spark.hadoop.{name}": value for name, value in _storage(store, processes).items()}
    return defaults | own | _ON_THIS_MACHINE | storage


def _storage(store: Store, processes: Processes) -> dict[str, str]:
    """Mounts each bucket's gs:// paths on the sandbox's WebHDFS."""
    address = urlsplit(processes.url).netloc
    return {
        "fs.gs.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
        **{
            f"fs.viewfs.mounttable.{bucket.name}.linkFallback": f"webhdfs://{address}/{bucket.name}"
            for bucket in store.rows(BUCKET)
        },
        # Hadoop loads this class for any other bucket, so its name is the error message.
        "fs.viewfs.overload.scheme.target.gs.impl": "TheSandboxHadNoSuchBucketWhenTheJobStarted",
        "dfs.webhdfs.rest-csrf.enabled": "true",
        "dfs.webhdfs.rest-csrf.methods-to-ignore": "TRACE",
        "dfs.webhdfs.rest-csrf.custom-header": TOKEN_HEADER + processes.token,
    }


def logging(program: Json) -> dict[str, str]:
    """Log4j's settings: warnings only, unless the job's `loggingConfig` says otherwise."""
    levels = dict(program.get("loggingConfig", {}).get("driverLogLevels", {}))
    settings = {
        "rootLogger.level": levels.pop("root", "WARN"),
        "rootLogger.appenderRef.console.ref": "console",
        "appender.console.type": "Console",
        "appender.console.name": "console",
        "appender.console.target": "SYSTEM_ERR",
        "appender.console.layout.type": "PatternLayout",
        "appender.console.layout.pattern": "%d{yy/MM/dd HH:mm:ss} %p %c{1}: %m%n%ex",
    }
    for number, (package, level) in enumerate({"org.apache.hadoop.util.NativeCodeLoader": "ERROR", **levels}.items()):
        settings |= {f"logger.own{number}.name": package, f"logger.own{number}.level": level}
    return settings


def java_options(processes: Processes, scratch: Path) -> str:
    """Java ignores proxy variables, so it is told here to send all that is not for loopback to the sandbox."""
    sandbox = urlsplit(processes.url)
    proxies = [
        f"-D{scheme}.proxyHost={sandbox.hostname} -D{scheme}.proxyPort={sandbox.port}" for scheme in ("http", "https")
    ]
    return " ".join([*proxies, "-Dfile.encoding=UTF-8", f'"-Djava.io.tmpdir={scratch}"'])


def write(path: Path, settings: Mapping[str, str]) -> None:
    """As a Java properties file."""

    def escaped(text: str) -> str:
        return _SPECIAL_CHARACTER.sub(lambda found: f"\\u{ord(found[0]):04x}", text)

    path.write_text("".join(f"{escaped(name)}={escaped(value)}\n" for name, value in settings.items()), "utf-8")
