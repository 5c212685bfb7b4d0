"""Write the list of the sandbox's methods from its routes: `python -m tools.sandbox_methods`."""

from collections import defaultdict
from pathlib import Path

from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.core.service import all_services

PAGE = Path(__file__).parents[1] / "docs/sandbox-methods.md"
INTRODUCTION = """# Methods that the sandbox serves

<!-- Generated from the routes by `python -m tools.sandbox_methods`. -->

The names are those of Google's API reference. Any other method is answered with a 400 that names it.
No VM really runs: see [the sandbox](sandbox.md).
"""


def method_of(service, route):
    return definition(service.discovery).method(route.method, route.template.replace("+", ""))


def render():
    lines = [INTRODUCTION]
    for service in sorted(all_services(), key=lambda one: one.title):
        resources = defaultdict(set)
        for route in service.routes:
            if method := method_of(service, route):
                resource, _, verb = method.id.partition(".")[2].rpartition(".")
                resources[resource].add(verb)
        lines += [f"## {service.title}\n", f"Base path: `{service.base}`\n", "| Resource | Methods |", "|---|---|"]
        lines += [f"| `{resource}` | {', '.join(sorted(verbs))} |" for resource, verbs in sorted(resources.items())]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
