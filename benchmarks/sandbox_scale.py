"""How soon the sandbox is ready, and what a call costs as a project fills with VMs.

Run `python -m benchmarks.sandbox_scale [SIZE...]`. Each size has a server of its own, and calls to them take turns,
so that a busy machine slows all sizes alike.
"""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

SIZES = (1_000, 10_000)
SAMPLES = 300
STARTS = 9
PROJECT = "/compute/v1/projects/demo"
VMS = f"{PROJECT}/zones/us-central1-a/instances"
DISK = {"boot": True, "initializeParams": {"sourceImage": "projects/debian-cloud/global/images/family/debian-12"}}


class Client:
    def __init__(self, connection):
        self._connection = connection

    def call(self, method, path, body=None):
        self._connection.request(method, path, body and json.dumps(body))
        response = self._connection.getresponse()
        answer = json.loads(response.read())
        if response.status != 200 or "error" in answer:
            raise RuntimeError(f"{method} {path}: {answer}")
        return answer

    def create(self, path, body):
        """Up to the poll that finds the operation done."""
        link = self.call("POST", path, body)["selfLink"]
        while self.call("GET", link[link.index(PROJECT) :])["status"] != "DONE":
            pass

    def create_vm(self, number):
        vm = {"name": f"vm-{number}", "machineType": "zones/us-central1-a/machineTypes/e2-small", "disks": [DISK]}
        interface = {"subnetwork": "regions/us-central1/subnetworks/wide"}
        self.create(VMS, {**vm, "networkInterfaces": [interface]})


@contextmanager
def served():
    """The real command, with its store on disk."""
    with tempfile.TemporaryDirectory() as data:
        command = [Path(sys.executable).with_name("stratiform"), "sandbox", "serve", "--port", "0", "--data", data]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                with closing(http.client.HTTPConnection(server.stdout.readline().strip().split("//")[1])) as connection:
                    yield Client(connection)
            finally:
                server.terminate()


def seconds_to_first_answer():
    started = time.perf_counter()
    with served() as client:
        client.call("GET", f"{PROJECT}/global/networks/default")
        return time.perf_counter() - started


def fill(client, size):
    client.create(f"{PROJECT}/global/networks", {"name": "wide", "autoCreateSubnetworks": False})
    subnet = {"name": "wide", "network": "global/networks/wide", "ipCidrRange": "10.0.0.0/12"}
    client.create(f"{PROJECT}/regions/us-central1/subnetworks", subnet)
    for number in range(size):
        client.create_vm(number)


def main(sizes):
    starts = [seconds_to_first_answer() for _ in range(STARTS)]
    print(
        f"From the command to its first answer: median {statistics.median(starts):.2f} s, worst {max(starts):.2f} s\n"
    )
    calls = {
        "Get a VM": lambda client, size, turn: client.call("GET", f"{VMS}/vm-{turn * 7919 % size}"),
        "Create a VM and poll": lambda client, size, turn: client.create_vm(size + turn),
        "List a page of 20": lambda client, size, turn: client.call("GET", f"{VMS}?maxResults=20"),
    }
    seconds = defaultdict(list)
    with ExitStack() as stack:
        clients = {size: stack.enter_context(served()) for size in sizes}
        for size, client in clients.items():
            fill(client, size)
        for turn in range(SAMPLES):
            for name, call in calls.items():
                for size, client in clients.items():
                    started = time.perf_counter()
                    call(client, size, turn)
                    seconds[name, size].append(time.perf_counter() - started)
    print(f"| Median of {SAMPLES} |", *(f"{size:,} VMs |" for size in sizes))
    print("|---|" + "---:|" * len(sizes))
    for name in calls:
        print(f"| {name} |", *(f"{statistics.median(seconds[name, size]) * 1000:.2f} ms |" for size in sizes))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or SIZES)
