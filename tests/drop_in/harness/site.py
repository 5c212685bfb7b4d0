"""One sandbox and one state, on which either provider can take the next turn."""

import json
import zipfile
from typing import NamedTuple

from tests.support.workspace import SETTINGS, Workspace, header

UPSTREAM, OURS = "google", "stratiform"
_LOGS = ("SDK", "SDK_PROTO", "SDK_HELPER_SCHEMA", "SDK_MUX", "SDK_FRAMEWORK", "PROVIDER_GOOGLE")
# Less garbage collection, no idle threads and no unread logs save the Go programs about 40% of their processor time.
_THRIFT = {"GOGC": "400", "GOMAXPROCS": "1"} | {f"TF_LOG_{name}": "off" for name in _LOGS}


class Run(NamedTuple):
    actions: dict
    """Address to planned action, for what would change."""
    errors: list
    """Each is the address of the block to blame, or None, and the message."""
    writes: list


class CommandFailed(Exception):
    pass


class Site:
    def __init__(self, path, sandbox, cli_configuration, cli="terraform"):
        environment = {**sandbox.environment, "TF_CLI_CONFIG_FILE": str(cli_configuration), **_THRIFT}
        environment.pop("TF_WORKSPACE", None)
        self.sandbox = sandbox
        self.workspace = Workspace(path, cli, environment)
        self.refreshed = None
        """The state file as the last plan refreshed it."""

    def run(self, provider, cases, *arguments, settings=SETTINGS):
        for service in {case.declaration.service for case in cases if not case.is_data}:
            # Without it a provider would turn to Google's own address.
            assert f"GOOGLE_{service.upper()}_CUSTOM_ENDPOINT" in self.workspace.environment, (
                f"No sandbox for {service}"
            )
        addresses = self._write(provider, cases, settings)
        self.sandbox.clear_requests()
        result = self.workspace.run(*arguments, "-json", check=False)
        events = [json.loads(line) for line in result.stdout.splitlines() if line.startswith('{"@level"')]
        changes = [event["change"] for event in events if event["type"] == "planned_change"]
        actions = {each["resource"]["addr"]: each["action"] for each in changes if each["action"] != "noop"}
        diagnostics = [event["diagnostic"] for event in events if event["type"] == "diagnostic"]
        errors = [_blame(each, addresses) for each in diagnostics if each["severity"] == "error"]
        crash = result.stdout.partition("panic:")[2]
        if crash or (result.returncode and not errors):
            errors.append((None, crash[:1500] or result.stdout[-3000:]))
        return Run(actions, errors, self.sandbox.writes())

    def succeed(self, provider, cases, *arguments, settings=SETTINGS):
        run = self.run(provider, cases, *arguments, settings=settings)
        if run.errors:
            lines = (f"  {address}: {message}" for address, message in run.errors)
            raise CommandFailed(
                "\n".join([f"`{arguments[0]}` with {provider} failed in {self.workspace.path}", *lines])
            )
        return run

    def apply(self, provider, cases, *arguments, settings=SETTINGS):
        return self.succeed(provider, cases, "apply", "-auto-approve", "-parallelism=30", *arguments, settings=settings)

    def plan(self, provider, cases, settings=SETTINGS):
        run = self.succeed(provider, cases, "plan", "-out=saved.tfplan", settings=settings)
        # A saved plan holds the refreshed state, which spares a second command.
        with zipfile.ZipFile(self.workspace.path / "saved.tfplan") as saved:
            self.refreshed = json.loads(saved.read("tfstate"))
        return run

    def _write(self, provider, cases, settings):
        """Writes each block in HCL's JSON syntax, and returns each file's address.

        A block has a file of its own, because the CLI parses the whole file again for each warning that it prints.
        """
        stored = self.workspace.path / "terraform.tfstate"
        resources = self.workspace.stored()["resources"] if stored.exists() else []
        named = {name for name in (UPSTREAM, OURS) for each in resources if each["provider"].endswith(f'/{name}"]')}
        self.workspace.write(header(*sorted(named | {provider}), settings=settings))
        meta = {"provider": OURS} if provider == OURS else {}
        for old in self.workspace.path.glob("case-*.tf.json"):
            old.unlink()
        files = {f"case-{number}.tf.json": case for number, case in enumerate(cases)}
        for name, case in files.items():
            block = {case.type.removeprefix("data."): {case.name: meta | case.config}}
            self.workspace.write(json.dumps({"data" if case.is_data else "resource": block}), name)
        return {name: case.address for name, case in files.items()}


def attributes(state_file):
    """Address to attributes."""
    return {
        address_of(each): each["instances"][0]["attributes"] for each in state_file["resources"] if each["instances"]
    }


def address_of(entry):
    return f"{'data.' * (entry['mode'] == 'data')}{entry['type']}.{entry['name']}"


def _blame(diagnostic, addresses):
    address = addresses.get(diagnostic.get("range", {}).get("filename"))
    return address or diagnostic.get("address"), " ".join(f"{diagnostic['summary']}: {diagnostic['detail']}".split())
