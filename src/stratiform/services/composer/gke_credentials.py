"""stratiform_composer_gke_credentials."""

import base64

from stratiform.cloud import ApiError, path_to
from stratiform.engine import Reader, Session
from stratiform.engine.identity import locate, parse_id
from stratiform.schema import Declaration, text
from stratiform.services.composer.environment import gke
from stratiform.services.composer.environment.fields import ENVIRONMENT
from stratiform.services.composer.environment.image import live_generation
from stratiform.values import Json, Problem, State, as_text, dig

_HERE = ("environment",)

# fmt: off
CREDENTIALS = Declaration("stratiform_composer_gke_credentials",
        "What the Kubernetes and Helm providers need to reach the cluster of a Composer 1 or 2 environment. None of "
        "it is stored.", [
    text("environment",
         "The environment's `id`. Being unknown until the create, it lets the first plan work, which a name would not.",
         required=True),
    text("host", "The URL of the Kubernetes API server.", output=True),
    text("cluster_ca_certificate", "The authority that signed the API server's certificate, as PEM.", output=True),
    text("token", "The short-lived OAuth token of whoever the provider acts as.", output=True, sensitive=True),
])
# fmt: on


class GkeCredentials(Reader):
    declaration = CREDENTIALS

    def read(self, session: Session, config: State) -> State:
        where = locate(ENVIRONMENT, session.provider.settings, parse_id(ENVIRONMENT, as_text(config["environment"])))
        live = session.client("composer").find(path_to(ENVIRONMENT.path, where))
        if live is None:
            detail = f"{where['id']} does not exist. If this configuration creates it, refer to the resource's `id`."
            raise Problem("Not found", detail, _HERE)
        path = gke.cluster_of(live)
        if path is None:
            raise _no_cluster(as_text(where["id"]), live)
        try:
            cluster = gke.read(session.client("container"), path)
        except ApiError as error:
            detail = f"{error.detail}\n\nReading it needs the permission {gke.PERMISSION}."
            raise Problem("Could not read the GKE cluster", detail, _HERE) from None
        authority = as_text(dig(cluster, "gke_master_auth.cluster_ca_certificate"))
        if not cluster["gke_endpoint"] or not authority:
            raise Problem("The GKE cluster is not ready", f"{path} has no endpoint or no certificate yet.", _HERE)
        return State(
            {
                "host": f"https://{cluster['gke_endpoint']}",
                "cluster_ca_certificate": base64.b64decode(authority).decode(),
                "token": session.provider.cloud.token(),
            }
        )


def _no_cluster(environment: str, live: Json) -> Problem:
    major = live_generation(live)
    if major in (None, 1, 2):
        detail = f"Google names no cluster for {environment}, whose state is {live.get('state', 'unknown')}."
        return Problem("The environment has no GKE cluster yet", detail, _HERE)
    detail = (
        f"{environment} runs Composer {major}, whose cluster is in a project of Google's and cannot be reached. "
        "Only Composer 1 and 2 put a cluster in your project. For Secrets and ConfigMaps, use hashicorp/google's "
        "google_composer_user_workloads_secret and google_composer_user_workloads_config_map."
    )
    return Problem(f"Composer {major} has no GKE cluster in your project", detail, _HERE)
