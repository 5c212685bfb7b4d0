"""Every route, given requests that fit Google's schema but make no sense, answers without crashing."""

import json
import os
import random
import re
from contextlib import closing

import pytest

from stratiform.sandbox.core import Store, World
from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.core.dispatch import Dispatcher, Incoming
from stratiform.sandbox.core.service import all_services
from stratiform.sandbox.server.journal import Journal
from stratiform.sandbox.server.page import render
from tools.sandbox_methods import method_of

pytestmark = pytest.mark.sweep
ROUNDS = int(os.environ.get("STRATIFORM_NONSENSE_ROUNDS", 25))
PLACES = {"project": "demo", "region": "us-central1", "location": "us-central1", "zone": "us-central1-a"}
PLACES |= {"account": "something@demo.iam.gserviceaccount.com", "service": "dns.googleapis.com"}
TEXTS = ["", "thing", "default", "/", "a/b", "-1", "é ²", "10.0.0.0/8", "10.9.9.9", "x" * 300, "projects/p/zones/z"]
VALUES = {
    "boolean": [True, False],
    "duration": ["0s", "-5s", "600s"],
    "time": ["2020-01-01T00:00:00Z"],
    "any": [1, "a"],
}
PARAMETERS = ["updateMask", "filter", "pageSize", "maxResults", "name", "uploadType", "networkInterface", "prefix"]
DISK = {"boot": True, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}
MACHINE = {"disks": [DISK], "networkInterfaces": [{"network": "global/networks/default"}]}
GROUP = "zones/us-central1-a/instanceGroupManagers/thing"
YARN = {"gracefulDecommissionTimeout": "60s", "scaleUpFactor": 1, "scaleDownFactor": 1}
SPARK_JOB = {"sparkJob": {"mainClass": "Main"}}
WORKFLOW = {"placement": {"managedCluster": {"clusterName": "own"}}, "jobs": [{"stepId": "step", **SPARK_JOB}]}
# A sound body for each collection, so that nonsense also reaches the code behind the first checks.
SOUND = {
    "managedZones": {"name": "thing", "dnsName": "thing."},
    "rrsets": {"name": "thing.", "type": "A", "rrdatas": ["10.0.0.1"]},
    "networks": {"name": "thing", "autoCreateSubnetworks": False},
    "subnetworks": {"name": "thing", "network": "global/networks/thing", "ipCidrRange": "10.9.0.0/24"},
    "firewalls": {"name": "thing", "allowed": [{"IPProtocol": "tcp"}]},
    "routers": {"name": "thing", "network": "global/networks/default"},
    "instances": {"name": "thing", "machineType": "zones/us-central1-a/machineTypes/n1-standard-2", **MACHINE},
    "instanceTemplates": {"name": "thing", "properties": {"machineType": "n1-standard-2", **MACHINE}},
    "instanceGroupManagers": {"name": "thing", "instanceTemplate": "global/instanceTemplates/thing", "targetSize": 1},
    "autoscalers": {"name": "thing", "target": GROUP, "autoscalingPolicy": {"maxNumReplicas": 2}},
    "healthChecks": {"name": "thing", "type": "TCP", "tcpHealthCheck": {}},
    "backendServices": {"name": "thing"},
    "nodeTemplates": {"name": "thing", "nodeType": "n1-node-96-624"},
    "storagePools": {"name": "thing", "storagePoolType": "hyperdisk-balanced", "poolProvisionedCapacityGb": 10240},
    "resourcePolicies": {"name": "thing"},
    "clusters": {"clusterName": "thing", "projectId": "demo", "config": {}},
    "environments": {
        "name": "projects/demo/locations/us-central1/environments/thing",
        "config": {"nodeConfig": {"serviceAccount": "airflow@demo.iam.gserviceaccount.com"}},
    },
    "autoscalingPolicies": {"id": "thing", "workerConfig": {"maxInstances": 3}, "basicAlgorithm": {"yarnConfig": YARN}},
    "jobs:submit": {"job": {"reference": {"jobId": "thing"}, "placement": {"clusterName": "thing"}, **SPARK_JOB}},
    "batches": {"sparkBatch": {"mainClass": "Main"}},
    "workflowTemplates": {"id": "thing", **WORKFLOW},
    "workflowTemplates:instantiateInline": WORKFLOW,
    "serviceAccounts": {"accountId": "something"},
    "b": {"name": "thing"},
    "keyRings": {"name": "thing"},
    "cryptoKeys": {"purpose": "ENCRYPT_DECRYPT"},
    "datasets": {"datasetReference": {"datasetId": "thing"}},
    "tables": {"tableReference": {"tableId": "thing"}, "schema": {"fields": [{"name": "day", "type": "DATE"}]}},
    "secrets": {"replication": {"automatic": {}}},
    "services": {"port": 9083},
    "federations": {"version": "3.1.2"},
    "policies": {"name": "thing"},
}
GKE_CLUSTER = {"cluster": {"name": "thing", "nodePools": [{"name": "thing", "initialNodeCount": 1}]}}
# Where a create takes the new object's id from the query.
IDS = {f"{noun}Id": ["thing"] for noun in ("keyRing", "cryptoKey", "secret", "service", "federation")}


def nonsense(chance, messages, shape, depth=0):
    if isinstance(shape, list):
        return [nonsense(chance, messages, shape[0], depth) for _ in range(chance.randint(0, 2))]
    if isinstance(shape, dict) and "enum" in shape:
        return chance.choice(shape["enum"])
    if isinstance(shape, dict):
        return {chance.choice(TEXTS): nonsense(chance, messages, shape["map"], depth)}
    if shape in messages:
        fields = chance.sample(sorted(messages[shape]), min(len(messages[shape]), chance.randint(0, 2 * (depth < 5))))
        return {field: nonsense(chance, messages, messages[shape][field], depth + 1) for field in fields}
    return chance.choice(TEXTS if shape == "string" else VALUES.get(shape, [0, 1, -1, 3, 2**31 - 1]))


class Undo(Exception):
    pass


@pytest.mark.parametrize("service", all_services(), ids=lambda service: service.name)
def test_no_route_crashes(service, caplog):
    v1 = definition(service.discovery)

    def version_of(route):
        """The base path and the messages of v1, or of the beta version if only that has the route."""
        if v1.method(route.method, route.template.replace("+", "")):
            return service.base, v1._messages
        return service.beta.base, definition(service.discovery, service.beta.discovery)._messages

    places = {**PLACES, "zone": "thing", "name": "thing.", "type": "A"} if service.name == "dns" else PLACES
    sound_bodies = SOUND | {"clusters": GKE_CLUSTER} if service.name == "container" else SOUND
    with closing(Store(None)) as store:
        world = World(store, 0, [furnish for one in all_services() for furnish in one.furnishers])
        world.project("demo")
        dispatcher = Dispatcher(world, all_services())

        def call(route, body, query):
            path = re.sub(r"\{\+?(\w+)\}", lambda match: places.get(match[1], "thing"), route.template)
            path = version_of(route)[0] + path
            query = {"project": ["demo"], **IDS, **query}
            reply = dispatcher.answer(Incoming(route.method, path, query, {}, json.dumps(body).encode(), "http://here"))
            world.settle()
            return reply.status

        def sound(route):
            return sound_bodies.get(route.template.rpartition("/")[2], {}) if route.method == "POST" else {}

        for route in sorted(
            filter(sound, service.routes), key=lambda route: [*sound_bodies.values()].index(sound(route))
        ):
            call(route, sound(route), {})
        crashes = {}
        for route in service.routes:
            chance = random.Random(route.method + route.template)
            message, messages = method_of(service, route).request, version_of(route)[1]
            for _ in range(ROUNDS if message else 3):
                body = json.loads(json.dumps(sound(route)).replace('thing"', 'other"', 1))
                body |= nonsense(chance, messages, message) if message else {}
                query = {chance.choice(PARAMETERS): [chance.choice([*TEXTS, *body])], "updateMask": [",".join(body)]}
                caplog.clear()
                with pytest.raises(Undo), store.transaction():
                    if call(route, body, query) == 200 and message:
                        render(dispatcher, Journal(), {}, "")
                    raise Undo
                for record in caplog.records:
                    crashes[caplog.text.strip().rsplit("  File ", 1)[-1]] = (record.getMessage(), body, query)
    assert not crashes, "\n\n".join(f"{where}\n{request}" for where, request in crashes.items())
