"""PyPI packages, which Google only takes after the create. Failing to install them must not cost the environment."""

from stratiform.cloud import Interrupted
from stratiform.engine import Call, Update
from stratiform.engine.update import updates
from stratiform.services.composer.generations import in_config
from stratiform.services.composer.patches import PACKAGES, send
from stratiform.values import Problem, State, clone, lookup

PENDING = "pending_pypi_packages"
_PATH = in_config("software_config.pypi_packages")


def packages(state: State | None) -> dict[str, str]:
    listed = lookup(state, _PATH)
    return listed if isinstance(listed, dict) else {}


def still_pending(state: State) -> dict[str, str]:
    installed = packages(state)
    return {name: specifier for name, specifier in (state[PENDING] or {}).items() if installed.get(name) != specifier}


def installation(call: Call, before: State) -> list[Update]:
    """The patch, if any, that gives the planned packages to an environment that lacks its pending ones.

    The state that a create leaves lists them as if installed, because they were planned, until it is refreshed.
    """
    before = clone(before)
    for name, _ in (before[PENDING] or {}).items() & packages(before).items():
        del packages(before)[name]
    return [update for update in updates(call, before) if update.patch is PACKAGES]


def install_after_create(call: Call) -> None:
    # As an update, so that if we stop waiting and it fails later, that is not taken for a failed create.
    call.verb = "update"
    call.start_clock("update")
    try:
        for update in installation(call, call.state):
            send(update)
        call.state[PENDING] = {}
    except Interrupted:
        raise
    except Problem as failure:
        detail = (
            f"{failure.detail}\n\nThe environment is running and is not tainted. `{PENDING}` lists the packages, "
            "and the next plan shows them as an update in place."
        )
        call.diagnostics.warn("The environment was created without its PyPI packages", detail, _PATH)
    finally:
        call.verb = "create"
