"""Short ways to call the sandbox's Compute Engine."""

ROOT = "https://www.googleapis.com/compute/v1/projects/demo/"
REGION = "regions/us-central1"
ZONE = "zones/us-central1-a"
DEBIAN = "projects/debian-cloud/global/images/family/debian-12"


def boot_disk(**parameters):
    return {"boot": True, "autoDelete": True, "initializeParams": {"sourceImage": DEBIAN, **parameters}}


def vm_body(name, machine="n1-standard-4", **fields):
    machine_type = f"{ZONE}/machineTypes/{machine}"
    return {"name": name, "machineType": machine_type, "disks": [boot_disk()], "networkInterfaces": [{}], **fields}


def nic(subnetwork, **fields):
    return {"subnetwork": f"{REGION}/subnetworks/{subnetwork}", **fields}


class Compute:
    """Paths are relative to the project `demo`, unless they are URLs or start with `projects/`."""

    def __init__(self, sandbox, version="v1"):
        self.sandbox = sandbox
        self.base = f"/compute/{version}/"

    def _path(self, path):
        path = path.removeprefix(f"https://www.googleapis.com{self.base}")
        return self.base + (path if path.startswith("projects/") else f"projects/demo/{path}")

    def call(self, method, path, body=None, **query):
        return self.sandbox.api(method, self._path(path), body, **query)

    def refusal(self, method, path, body=None, **query):
        return self.sandbox.refusal(method, self._path(path), body, **query)

    def get(self, path, **query):
        return self.call("GET", path, **query)

    def names(self, path, **query):
        return [item["name"] for item in self.get(path, **query).get("items", [])]

    def everything(self, collection):
        """The project's objects of a kind, in every zone and region."""
        return [item for scope in self.get(f"aggregated/{collection}")["items"].values() for item in scope[collection]]

    def finish(self, method, path, body=None, **query):
        """The finished operation, failed or not."""
        return self.call("POST", self.call(method, path, body, **query)["selfLink"] + "/wait")

    def write(self, method, path, body=None, **query):
        """The object after a write that must succeed."""
        operation = self.finish(method, path, body, **query)
        assert "error" not in operation, operation["error"]
        return None if method == "DELETE" else self.get(operation["targetLink"])

    def post(self, path, body=None, **query):
        return self.write("POST", path, body, **query)

    def network(self, name, **fields):
        return self.post("global/networks", {"name": name, "autoCreateSubnetworks": False, **fields})

    def subnet(self, name, network, cidr, **fields):
        body = {"name": name, "network": f"global/networks/{network}", "ipCidrRange": cidr, **fields}
        return self.post(f"{REGION}/subnetworks", body)

    def separate_subnets(self, *names):
        """A network and a subnet of each name: 10.1.0.0/24, 10.2.0.0/24 and so on."""
        for number, name in enumerate(names, 1):
            self.network(name)
            self.subnet(name, name, f"10.{number}.0.0/24")

    def vm(self, name, **fields):
        return self.post(f"{ZONE}/instances", vm_body(name, **fields))

    def refused_vm(self, **fields):
        return self.refusal("POST", f"{ZONE}/instances", vm_body("refused", **fields))

    def failed_vm(self, **fields):
        """The error of an insert that is accepted, and then fails."""
        return self.finish("POST", f"{ZONE}/instances", vm_body("failed", **fields))["error"]["errors"][0]

    def template(self, name, scope="global", **properties):
        usual = {"machineType": "n1-standard-4", "disks": [boot_disk(diskType="pd-ssd")], "networkInterfaces": [{}]}
        return self.post(f"{scope}/instanceTemplates", {"name": name, "properties": usual | properties})
