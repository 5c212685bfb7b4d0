"""The steps of a network that are more than one plain request."""

import json
from collections.abc import Iterator

from stratiform.cloud import path_to
from stratiform.engine import Lookup, PatchRequest, Transition
from stratiform.engine.steps import Create, Delete, Expansion, Steps
from stratiform.schema.spelling import relative
from stratiform.values import Json

_ANYWHERE = "0.0.0.0/0"
_MED = "bgpAlwaysCompareMed"


def create(network: Transition) -> Steps:
    routes = Expansion("delete its default routes", _default_routes)
    return [Create(network.encode()), *[routes] * bool(network.planned["delete_default_routes_on_create"])]


def routing(request: PatchRequest) -> Steps:
    """LEGACY mode takes no value at all for comparing MED, not even a stored false, so the request clears it."""
    planned = request.transition.planned

    def body(live: Json) -> Json:
        body = request.body(live)
        settings = body.setdefault("routingConfig", {})
        stored = _MED in {**live.get("routingConfig", {}), **settings}
        if planned["delete_bgp_always_compare_med"] or (stored and planned["bgp_best_path_selection_mode"] == "LEGACY"):
            settings[_MED] = None
        return body

    return [request.step()._replace(body=body)]


def _default_routes(lookup: Lookup) -> Iterator[Delete]:
    # Google's links name the project by its id, even if the configuration gives its number.
    network, routes = lookup.api.get(lookup.path)["selfLink"], path_to("projects/{project}/global/routes", lookup.state)
    wanted = f'(network={json.dumps(network)}) AND (destRange="{_ANYWHERE}")'
    for route in lookup.api.items(routes, query={"filter": wanted}):
        # Checked again, so that a filter that Google reads differently cannot delete another network's route.
        if relative(route.get("network", "")) == relative(network) and route.get("destRange") == _ANYWHERE:
            yield Delete(target=routes + path_to("/{name}", route))
