"""A live cluster's nodes, in the forms that other tools read."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from stratiform.catalog import DATA_SOURCES, RESOURCES
from stratiform.cli.progress import progress
from stratiform.engine import Provider, Session
from stratiform.engine.identity import parse_id
from stratiform.values import Problem, State, as_map, as_object, as_text

Nodes = dict[str, State]
_TYPE = "google_dataproc_cluster"
_ROLES = ("master", "worker", "secondary_worker", "driver")
_WIDE = 1000


def look_up(cluster: str, project: str, region: str) -> Nodes:
    session, cluster = Session(Provider({"project": project, "region": region})), cluster.strip()
    where = State({"name": cluster.lower(), "region": session.provider.settings["region"]})
    if "/" in cluster:
        where = parse_id(RESOURCES[_TYPE].resource, cluster)
    for name in ("project", "region"):
        if not where.get(name) and not session.provider.settings[name]:
            raise Problem(f"No {name} is set", f"give --{name}, or set GOOGLE_{name.upper()}.")
    with progress(f"Reading {where['name']}"):
        nodes = as_map(DATA_SOURCES[_TYPE].read(session, where)["nodes"])
    return {name: as_object(node) for name, node in nodes.items()}


def show(nodes: Nodes, form: str) -> None:
    nodes = dict(sorted(nodes.items(), key=lambda item: (_ROLES.index(item[1]["role"]), len(item[0]), item[0])))
    if form == "table":
        columns = {"role": "Role", "zone": "Zone", "internal_ip": "Internal IP", "external_ip": "External IP"}
        rows = ([name, *(as_text(node.get(column)) for column in columns)] for name, node in nodes.items())
        print_table(["Node", *columns.values()], rows)
    else:
        sys.stdout.writelines(f"{line}\n" for line in _FORMS[form](nodes))


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str | None]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(cell or "-") for cell in row))
    # An address that is cut short is of no use.
    Console(width=_WIDE).print(table)


def _reachable(node: State) -> str:
    return str(node["external_ip"] or node["internal_ip"])


def _json(nodes: Nodes) -> Iterator[str]:
    yield json.dumps(nodes, indent=2)


def _hosts(nodes: Nodes) -> Iterator[str]:
    for name, node in nodes.items():
        yield f"{node['internal_ip']}\t{node['internal_dns']} {name}"


def _ssh_config(nodes: Nodes) -> Iterator[str]:
    for name, node in nodes.items():
        yield f"Host {name}\n  HostName {_reachable(node)}"


def _ansible(nodes: Nodes) -> Iterator[str]:
    for role in dict.fromkeys(node["role"] for node in nodes.values()):
        yield f"[{role}]"
        for name, node in nodes.items():
            if node["role"] == role:
                variables = {"ansible_host": _reachable(node), "internal_ip": node["internal_ip"], "zone": node["zone"]}
                yield " ".join([name, *(f"{key}={shlex.quote(as_text(value))}" for key, value in variables.items())])


_FORMS: dict[str, Callable[[Nodes], Iterator[str]]] = {
    "json": _json,
    "hosts": _hosts,
    "ssh-config": _ssh_config,
    "ansible": _ansible,
}
