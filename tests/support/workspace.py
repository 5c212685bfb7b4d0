"""A directory of HCL, driven by a real tofu or terraform."""

import json
import os
import subprocess
from pathlib import Path

from tools import toolchain

ROOT = Path(__file__).parents[2]
PACKAGES = {"tofu": "opentofu", "terraform": "terraform"}
SOURCES = {"google": "registry.terraform.io/hashicorp/google", "stratiform": "terraform.local/stratiform/stratiform"}
SETTINGS = 'project = "demo"\nregion = "us-central1"\nzone = "us-central1-a"\npoll_interval = "20ms"'


def program(cli):
    return toolchain.prefix(PACKAGES[cli]) / "bin" / cli


def upstream_mirror():
    return toolchain.prefix("terraform-provider-google") / "plugins"


def header(*providers, settings=SETTINGS):
    """The required_providers and provider blocks for "google", "stratiform" or both."""
    required = "\n".join(f'{name} = {{ source = "{SOURCES[name]}" }}' for name in providers)
    blocks = "\n".join(f'provider "{name}" {{\n{settings}\n}}' for name in providers)
    return f"terraform {{\nrequired_providers {{\n{required}\n}}\n}}\n{blocks}\n"


def overriding_configuration(our_mirror):
    """A CLI configuration that finds both providers with no `init`, and so without hashing upstream's binary."""
    upstream = next(upstream_mirror().glob(f"{SOURCES['google']}/*/*"))
    directories = {SOURCES["google"]: upstream, "registry.opentofu.org/hashicorp/google": upstream}
    directories[SOURCES["stratiform"]] = next(our_mirror.glob(f"{SOURCES['stratiform']}/*/*"))
    overrides = "\n".join(f'"{source}" = "{path}"' for source, path in directories.items())
    return f"provider_installation {{\ndev_overrides {{\n{overrides}\n}}\n}}\n"


class Workspace:
    def __init__(self, path, cli, environment):
        self.path = path
        self.cli = cli
        outer = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
        self.environment = {**outer, **environment, "CHECKPOINT_DISABLE": "1", "TF_CLI_ARGS": "-no-color"}
        path.mkdir(parents=True, exist_ok=True)

    def write(self, hcl, name="main.tf"):
        (self.path / name).write_text(hcl)
        return self

    def use_older_upstream(self):
        plugins = toolchain.prefix("terraform-provider-google", toolchain.OLDER_UPSTREAM) / "plugins"
        override = f'"{SOURCES["google"]}" = "{next(plugins.glob(SOURCES["google"] + "/*/*"))}"'
        self.environment["TF_CLI_CONFIG_FILE"] = str(self.path / "older.tfrc")
        return self.write(f"provider_installation {{\ndev_overrides {{\n{override}\n}}\n}}\n", "older.tfrc")

    def run(self, *arguments, check=True, timeout=300):
        """The finished process, with stderr folded into stdout."""
        result = subprocess.run(
            [program(self.cli), *arguments],
            cwd=self.path,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
        assert not check or result.returncode == 0, result.stdout
        return result

    def fails(self, *arguments):
        """The output of a command that must fail, on one line so that wrapping does not matter."""
        result = self.run(*arguments, check=False)
        assert result.returncode == 1, result.stdout
        return " ".join(result.stdout.split())

    def apply(self, *arguments):
        return self.run("apply", "-auto-approve", *arguments).stdout

    def destroy(self, *arguments):
        return self.apply("-destroy", *arguments)

    def plan(self, *arguments):
        """The saved plan as JSON; it stays in `saved.tfplan`."""
        self.run("plan", "-out=saved.tfplan", *arguments)
        return json.loads(self.run("show", "-json", "saved.tfplan").stdout)

    def actions(self, *arguments):
        """Address to planned action, such as "update" or "replace", for what would change."""
        events = [json.loads(line) for line in self.run("plan", "-json", *arguments).stdout.splitlines()]
        changes = [event["change"] for event in events if event["type"] == "planned_change"]
        return {change["resource"]["addr"]: change["action"] for change in changes if change["action"] != "noop"}

    def assert_empty_plan(self, *arguments):
        result = self.run("plan", "-detailed-exitcode", *arguments, check=False)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def stored(self):
        return json.loads((self.path / "terraform.tfstate").read_text())

    def outputs(self):
        return {name: output["value"] for name, output in self.stored()["outputs"].items()}

    def state(self):
        """Address to attributes, for every instance in the state file."""
        found = {}
        for resource in self.stored()["resources"]:
            parts = [resource.get("module"), "data" if resource["mode"] == "data" else None]
            address = ".".join(filter(None, [*parts, resource["type"], resource["name"]]))
            for instance in resource["instances"]:
                index = f"[{json.dumps(instance['index_key'])}]" if "index_key" in instance else ""
                found[address + index] = instance["attributes"]
        return found
