"""The hosts of the inventory plugin: the nodes of Dataproc clusters."""

from collections.abc import Iterator, Mapping
from typing import Any

from stratiform.ansible.signing_in import provider_for
from stratiform.ansible.wording import message
from stratiform.catalog import RESOURCES
from stratiform.engine import Session
from stratiform.engine.finding import find_every
from stratiform.values import Problem, State, as_map, as_text

Host = dict[str, Any]
_CLUSTER = "google_dataproc_cluster"


def hosts(options: Mapping[str, Any]) -> dict[str, Host]:
    """Each node's groups and variables, by its name in the inventory."""
    kind = RESOURCES[_CLUSTER]
    try:
        session = Session(provider_for(options))
        places = [{"project": one, "region": other} for one in options["projects"] for other in options["regions"]]
        clusters = {state["id"]: state for place in places for state in find_every(kind, session, place)}
    except Problem as problem:
        raise Problem(message(kind.resource, problem)) from None
    found: dict[str, Host] = {}
    for cluster in clusters.values():
        for name, host in _nodes(cluster, options["hostname"]):
            if name in found:
                ids = f"{found[name]['variables']['dataproc_cluster_id']} and {cluster['id']}"
                raise Problem(f"Two nodes are named {name}", f"They are in {ids}. Set `hostname: internal_dns`.")
            found[name] = host
    return found


def _nodes(cluster: State, hostname: str) -> Iterator[tuple[str, Host]]:
    shared = {
        "cluster": cluster["name"],
        "cluster_id": cluster["id"],
        "labels": cluster["effective_labels"] or {},
        **{name: cluster[name] for name in ("project", "region", "status")},
    }
    group = f"cluster_{as_text(cluster['name']).replace('-', '_')}"
    for name, node in as_map(cluster["nodes"]).items():
        facts = {"name": name, **shared, **as_map(node)}
        variables = {f"dataproc_{key}": value for key, value in facts.items()}
        variables["ansible_host"] = facts["external_ip"] or facts["internal_ip"]
        yield as_text(facts[hostname]), {"groups": ["dataproc", group, f"role_{facts['role']}"], "variables": variables}
