"""How much longer a task that changes nothing takes than `ansible.builtin.ping`."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from stratiform.sandbox.server.listener import serving
from stratiform.sandbox.session.environment import client_environment

BIN = Path(sys.executable).parent
TASKS_IN_A_PLAY, ROUNDS = 5, 3
PING = "ansible.builtin.ping"
TASKS = {
    PING: {},
    "stratiform.gcp.dataproc_cluster": {"project": "demo", "region": "us-central1", "name": "etl"},
    "stratiform.gcp.dns_managed_zone": {"project": "demo", "name": "data", "dns_name": "data.example."},
}


def play(directory: Path, environment: dict[str, str], tasks: list[dict]) -> tuple[float, float]:
    """The seconds on the clock, and those of CPU in Ansible and its modules."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    playbook = directory / "play.yml"
    playbook.write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    start = now()
    command = [BIN / "ansible-playbook", playbook]
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    end = now()
    return end[0] - start[0], end[1] - start[1]


def main() -> None:
    with tempfile.TemporaryDirectory() as name, serving(None) as url:
        directory = Path(name)
        subprocess.run([BIN / "stratiform", "generate", "ansible", directory], check=True, capture_output=True)
        settings = {"LC_ALL": "C.UTF-8", "ANSIBLE_HOME": name, "ANSIBLE_COLLECTIONS_PATH": name}
        environment = os.environ | client_environment(url) | settings
        play(directory, environment, [{module: options} for module, options in TASKS.items()])
        times: dict[str, list[tuple[float, float]]] = {module: [] for module in TASKS}
        for _ in range(ROUNDS):
            for module, options in TASKS.items():
                times[module].append(play(directory, environment, [{module: options}] * TASKS_IN_A_PLAY))
    medians = {module: list(map(statistics.median, zip(*runs, strict=True))) for module, runs in times.items()}
    print("## Ansible\n\n| A task that changes nothing | Wall s more than ping | CPU s more than ping |\n|---|---|---|")
    for module in sorted(TASKS.keys() - {PING}):
        clock, cpu = (
            (ours - ping) / TASKS_IN_A_PLAY for ours, ping in zip(medians[module], medians[PING], strict=True)
        )
        print(f"| `{module}` | {clock:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
