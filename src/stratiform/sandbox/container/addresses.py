"""A cluster's network, its ranges, and the endpoints of its control plane."""

from ipaddress import IPv4Network

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import Json, World, invalid
from stratiform.sandbox.protojson import at

# Reserved for documentation, so that a Kubernetes client that tries an endpoint reaches nobody.
PUBLIC_ENDPOINTS = IPv4Network("203.0.113.0/24")
_RANGES = {"cluster": "10.92.0.0/14", "services": "34.118.224.0/20"}


def assign(world: World, project: str, region: str, cluster: Json) -> None:
    """Give a new cluster its network, ranges and endpoints."""
    subnetwork = compute.find_subnetwork(
        world, project, region, network=cluster.get("network", ""), subnetwork=cluster.get("subnetwork", "")
    )
    paths = {"network": subnetwork["network"], "subnetwork": subnetwork["selfLink"]}
    cluster |= {field: link.rpartition("/")[2] for field, link in paths.items()}
    network = cluster["networkConfig"] = {"defaultSnatStatus": {}} | cluster.get("networkConfig", {})
    network |= {field: link.removeprefix(compute.url("")) for field, link in paths.items()}

    named = {secondary["rangeName"]: secondary["ipCidrRange"] for secondary in subnetwork.get("secondaryIpRanges", [])}
    policy = cluster["ipAllocationPolicy"] = {"stackType": "IPV4"} | cluster.get("ipAllocationPolicy", {})
    policy["useIpAliases"] = not policy.get("useRoutes")
    for use, default in _RANGES.items():
        asked = policy.get(f"{use}Ipv4CidrBlock") or cluster.get(f"{use}Ipv4Cidr", default)
        block = named.get(policy.get(f"{use}SecondaryRangeName")) or str(_range(asked, default))
        cluster[f"{use}Ipv4Cidr"] = policy[f"{use}Ipv4Cidr"] = policy[f"{use}Ipv4CidrBlock"] = block

    private = cluster.setdefault("privateClusterConfig", {})
    control_range = _range(private.get("masterIpv4CidrBlock", subnetwork["ipCidrRange"]), subnetwork["ipCidrRange"])
    endpoints = {
        "privateEndpoint": str(control_range.network_address + 2),
        "publicEndpoint": str(PUBLIC_ENDPOINTS[1 + world.store.next("container.endpoints") % 254]),
    }
    private |= endpoints
    access = cluster.setdefault("controlPlaneEndpointsConfig", {})
    host = f"gke-{cluster['id']}-{compute.project_number(project)}.{cluster['location']}.gke.goog"
    access["dnsEndpointConfig"] = {
        "allowExternalTraffic": False,
        **access.get("dnsEndpointConfig", {}),
        "endpoint": host,
    }
    access["ipEndpointsConfig"] = {
        "enabled": True,
        "enablePublicEndpoint": not private.get("enablePrivateEndpoint"),
        "authorizedNetworksConfig": cluster.get("masterAuthorizedNetworksConfig", {}),
        **access.get("ipEndpointsConfig", {}),
        **endpoints,
    }


def _range(block: str, default: str) -> IPv4Network:
    """A block may give only its size, as in "/20"."""
    try:
        return IPv4Network(default.partition("/")[0] + block if block.startswith("/") else block, strict=False)
    except ValueError:
        raise invalid(f"'{block}' is not an IPv4 range, such as 10.96.0.0/14 or /14.") from None


def describe_access(cluster: Json) -> None:
    """GKE shows the control plane's settings twice: in `controlPlaneEndpointsConfig`, and in the older fields."""
    endpoints, private = cluster["controlPlaneEndpointsConfig"]["ipEndpointsConfig"], cluster["privateClusterConfig"]
    if private.get("enablePrivateNodes"):
        cluster["networkConfig"].setdefault("defaultEnablePrivateNodes", True)
    is_public = endpoints.get("enablePublicEndpoint")
    cluster["endpoint"] = private["publicEndpoint" if is_public else "privateEndpoint"]
    cluster["masterAuthorizedNetworksConfig"] = endpoints.get("authorizedNetworksConfig", {})
    flags = {
        "enablePrivateEndpoint": not is_public,
        "enablePrivateNodes": at(cluster, "networkConfig.defaultEnablePrivateNodes"),
    }
    for flag, is_set in flags.items():
        private.pop(flag, None)
        private |= {flag: True} if is_set else {}


def check_secondary_ranges(world: World, project: str, region: str, cluster: Json) -> None:
    subnetwork = compute.find_subnetwork(world, project, region, subnetwork=cluster["networkConfig"]["subnetwork"])
    names = [secondary["rangeName"] for secondary in subnetwork.get("secondaryIpRanges", [])]
    for use in _RANGES:
        if (name := cluster["ipAllocationPolicy"].get(f"{use}SecondaryRangeName")) and name not in names:
            raise invalid(f"The subnetwork '{subnetwork['name']}' has no secondary range named '{name}'.")
