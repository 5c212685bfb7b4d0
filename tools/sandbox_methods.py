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
    """Google's method for a route, in v1 or else in the beta version."""
    return _method_in(definition(service.discovery), route) or (
        service.beta and _method_in(definition(service.discovery, service.beta.discovery), route)
    )


def _method_in(google, route):
    return google.method(route.method, route.template.replace("+", ""))


def render():
    lines = [INTRODUCTION]
    for service in sorted(all_services(), key=lambda one: one.title):
        resources = defaultdict(set)
        for route in service.routes:
            if method := method_of(service, route):
                resource, _, verb = method.id.partition(".")[2].rpartition(".")
                is_in_v1 = _method_in(definition(service.discovery), route)
                resources[resource].add(verb if is_in_v1 else f"{verb} (beta only)")
        bases = f"`{service.base}`" + (f", and `{service.beta.base}` for beta" if service.beta else "")
        lines += [f"## {service.title}\n", f"Base path: {bases}\n", "| Resource | Methods |", "|---|---|"]
        lines += [f"| `{resource}` | {', '.join(sorted(verbs))} |" for resource, verbs in sorted(resources.items())]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
