"""Networks and templates for VMs to be made from, and views of what came of them."""

from stratiform.schema.spelling import last_segment

VM = "google_compute_instance_from_template"
PROJECT = "/compute/v1/projects/demo"
ZONE = f"{PROJECT}/zones/us-central1-a"
IMAGE = "projects/debian-cloud/global/images/family/debian-12"
NETWORKS = ("front", "back", "admin", "spare")
MERGE = {"merge_with_template": True}
STOP = {"allow_stopping_for_update": True}


def subnet(name, project="demo"):
    return f"projects/{project}/regions/us-central1/subnetworks/{name}"


def finished(sandbox, method, path, body=None, **query):
    operation = sandbox.api(method, path, body, **query)
    while operation["status"] != "DONE":
        operation = sandbox.api("POST", f"/compute/v1/projects/{operation['selfLink'].split('/projects/')[1]}/wait")
    assert "error" not in operation, operation


class World:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        for number, name in enumerate(NETWORKS, 1):
            self.network(name, number)

    def do(self, method, path, body=None, **query):
        finished(self.sandbox, method, path, body, **query)

    def network(self, name, number, project="demo"):
        self.do(
            "POST", f"/compute/v1/projects/{project}/global/networks", {"name": name, "autoCreateSubnetworks": False}
        )
        self.subnet(name, name, number, project)

    def subnet(self, name, network, number, project="demo", **more):
        body = {
            "name": name,
            "network": f"projects/{project}/global/networks/{network}",
            "ipCidrRange": f"10.{number}.0.0/16",
        }
        self.do("POST", f"/compute/v1/projects/{project}/regions/us-central1/subnetworks", body | more)

    def template(self, name="three", *, project="demo", scope="global", version="v1", **properties):
        """Makes a template with three interfaces, the first with an external address, and returns its path."""
        usual = {
            "machineType": "n2-standard-4",
            "disks": [
                {
                    "boot": True,
                    "autoDelete": True,
                    "initializeParams": {"sourceImage": IMAGE, "diskType": "pd-ssd", "diskSizeGb": "20"},
                }
            ],
            "networkInterfaces": [
                {"subnetwork": subnet("front"), "accessConfigs": [{"type": "ONE_TO_ONE_NAT"}]},
                {"subnetwork": subnet("back")},
                {"subnetwork": subnet("admin")},
            ],
            "labels": {"team": "data", "tier": "gold"},
            "metadata": {
                "items": [{"key": "role", "value": "worker"}, {"key": "startup-script", "value": "echo template"}]
            },
            "tags": {"items": ["ssh"]},
        }
        collection = f"projects/{project}/{scope}/instanceTemplates"
        self.do("POST", f"/compute/{version}/{collection}", {"name": name, "properties": usual | properties})
        return f"{collection}/{name}"

    def config(self, **more):
        return {"name": "vm", "source_instance_template": more.pop("template", None) or self.template(), **more}

    def disk(self, name, **more):
        self.do("POST", f"{ZONE}/disks", {"name": name, "sizeGb": "10", **more})

    def forbid_external_addresses(self):
        policy = {"constraint": "constraints/compute.vmExternalIpAccess", "listPolicy": {"allValues": "DENY"}}
        self.sandbox.api("POST", "/crm/v1/projects/demo:setOrgPolicy", {"policy": policy})

    def vm(self, name="vm"):
        return self.sandbox.api("GET", f"{ZONE}/instances/{name}")

    def beta_vm(self, name="vm"):
        return self.sandbox.api("GET", f"{ZONE.replace('v1', 'beta')}/instances/{name}", view="FULL")

    def subnets(self, name="vm"):
        return [last_segment(interface["subnetwork"]) for interface in self.vm(name)["networkInterfaces"]]

    def external(self, name="vm"):
        return [bool(interface.get("accessConfigs")) for interface in self.vm(name)["networkInterfaces"]]

    def metadata(self, name="vm"):
        return {item["key"]: item["value"] for item in self.vm(name)["metadata"].get("items", ())}

    def labels(self, name="vm"):
        return {key: value for key, value in self.vm(name).get("labels", {}).items() if not key.startswith("goog-")}

    def tags(self, name="vm"):
        return set(self.vm(name)["tags"].get("items", ()))

    def verbs(self):
        """The writes since the last look."""
        verbs = [last_segment(write["path"]) if write["method"] != "PUT" else "PUT" for write in self.sandbox.writes()]
        self.sandbox.clear_requests()
        return verbs
