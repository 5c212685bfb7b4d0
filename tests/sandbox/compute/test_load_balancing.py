"""Health checks and backend services."""

import hashlib

from tests.sandbox.compute.client import REGION, ZONE

CHECKS, SERVICES = "global/healthChecks", "global/backendServices"
CHECK = {"name": "ready", "type": "HTTP", "httpHealthCheck": {}}
PETS = f"{ZONE}/instanceGroups/pets"


def service(*backends, **fields):
    return {"name": "web", "healthChecks": [f"{CHECKS}/ready"], "backends": list(backends), **fields}


def test_a_health_check_has_the_defaults_of_its_protocol(compute):
    made = compute.post(CHECKS, CHECK)
    assert made["httpHealthCheck"] == {"port": 80, "proxyHeader": "NONE", "requestPath": "/"}
    assert (made["checkIntervalSec"], made["healthyThreshold"]) == (5, 2)
    serving = {"type": "SSL", "sslHealthCheck": {"portSpecification": "USE_SERVING_PORT"}}
    assert "port" not in compute.write("PUT", made["selfLink"], serving)["sslHealthCheck"]
    assert compute.post("global/httpsHealthChecks", {"name": "legacy"})["port"] == 443


def test_health_checks_that_are_refused(compute):
    for fields, message in [
        ({"type": None}, "Required field 'resource.type'"),
        ({"type": "TCP"}, "settings of this protocol"),
        ({"timeoutSec": 6}, "greater than checkIntervalSec"),
        ({"httpHealthCheck": {"port": 65536}}, "from 1 to 65535"),
    ]:
        assert message in compute.refusal("POST", CHECKS, CHECK | fields).message


def test_backend_services_that_are_refused(compute):
    compute.post(CHECKS, CHECK)
    compute.post(f"{ZONE}/instanceGroups", {"name": "pets"})
    pets = {"group": PETS}
    for scope, body, message in [
        ("global", service({"group": f"{ZONE}/instanceGroups/absent"}), "was not found"),
        ("global", service(pets, pets), "only once"),
        ("global", service(pets, healthChecks=[]), "needs a health check"),
        ("global", service(healthChecks=[f"{CHECKS}/ready"] * 2), "At most one"),
        ("global", service(pets | {"capacityScaler": 0.05}), "from 0.1 to 1"),
        (REGION, service(pets | {"balancingMode": "RATE"}, loadBalancingScheme="INTERNAL"), "mode CONNECTION"),
        ("regions/us-east1", service(pets), "in the region us-east1"),
    ]:
        assert message in compute.refusal("POST", f"{scope}/backendServices", body).message
    made = compute.post(SERVICES, service(pets))
    assert compute.refusal("PUT", made["selfLink"], made | {"fingerprint": "b2xk"}).status == 412


def test_a_backend_service_holds_its_groups_and_its_health_check(compute):
    template = compute.template("web")["selfLink"]
    manager = compute.post(f"{ZONE}/instanceGroupManagers", {"name": "web", "instanceTemplate": template})
    used = [compute.post(CHECKS, CHECK), compute.post(f"{ZONE}/instanceGroups", {"name": "pets"}), manager]
    made = compute.post(SERVICES, service({"group": PETS}, {"group": manager["instanceGroup"]}))
    for one in used:
        assert "backendServices/web" in compute.refusal("DELETE", one["selfLink"]).message
    compute.write("DELETE", made["selfLink"])
    for one in used:
        compute.write("DELETE", one["selfLink"])


def test_only_the_hash_of_an_iap_secret_is_kept(compute):
    made = compute.post(SERVICES, {"name": "web", "iap": {"enabled": True, "oauth2ClientSecret": "secret"}})
    assert made["iap"] == {"enabled": True, "oauth2ClientSecretSha256": hashlib.sha256(b"secret").hexdigest()}
